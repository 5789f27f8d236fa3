"""Answers reduced to what a test compares."""


def offsets(layout):
    return {member["name"]: member["bit_offset"] for member in layout["members"]}


def holes(layout):
    return [(hole["bit_offset"], hole["bit_size"]) for hole in layout["holes"]]


def names(types):
    return [each["name"] for each in types]


def users(project, *arguments):
    return {use["function"] for use in project("uses", *arguments)["uses"]}


def accesses(project, *arguments):
    """A set of texts such as 'set_hops write hops'; a '?' follows an ambiguous one."""
    return {f"{hit['function']} {hit['access']} {'whole' if hit['whole'] else hit['field']}"
            f"{'?' if hit.get('ambiguous') else ''}" for hit in project("accesses", *arguments)["accesses"]}
