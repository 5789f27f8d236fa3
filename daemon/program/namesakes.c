#include "daemon/program/namesakes.h"

/* A rival of a name whose definitions are not all of one place in the source. */
struct contender {
    struct rival rival;
    hash_id identity;
    guint32 name;   /* the symbol that all had at first */
    guint32 symbol; /* NO_SYMBOL unless some link takes a definition with its identity */
    bool is_taken;
};

struct name_contest {
    struct program *program;
    GArray *contenders;
    GHashTable *by_place; /* place_key() -> its struct contender */
    GPtrArray *winners;   /* for each link, a table from a name to its struct contender */
    GHashTable *choices;  /* a name of several symbols -> a GArray of those */
};

static gpointer place_key(guint32 module, guint32 position)
{
    return ID_KEY(id_add_number(module, position));
}

static const struct code_symbol *record_of(const struct program *program, struct rival rival)
{
    return pack_record(&PROGRAM_MODULE(program, rival.module)->facts->code, CODE_SYMBOLS,
                       rival.position);
}

/* Without a place, as of a vtable, only two strong definitions are sure to differ. */
static struct contender contender_of(const struct program *program, struct rival rival)
{
    const struct code_symbol *record = record_of(program, rival);
    hash_id identity = record->file                        ? record->id
                       : rival.strength == STRENGTH_STRONG ? rival.module + 1
                                                           : 0;
    return (struct contender){rival, identity,
                              PROGRAM_MODULE(program, rival.module)->symbols[rival.position],
                              NO_SYMBOL, rival.strength == STRENGTH_STRONG};
}

/* Machine code is a further view of a name that only one source in bitcode defines. */
static GArray *find_contenders(const struct program *program, const GArray *rivals)
{
    struct first_rival {
        hash_id identity;
        bool is_seen, has_bitcode, is_contested;
    };
    g_autofree struct first_rival *firsts = g_new0(struct first_rival, program->symbols->len);
    EACH(const struct rival, rival, rivals) {
        struct contender each = contender_of(program, *rival);
        struct first_rival *first = &firsts[each.name];
        bool has_bitcode = !PROGRAM_MODULE(program, rival->module)->facts->paths;
        if (!first->is_seen)
            *first = (struct first_rival){each.identity, true, has_bitcode, false};
        first->is_contested |=
            first->identity != each.identity && first->has_bitcode == has_bitcode;
    }
    GArray *contenders = ARRAY_OF(struct contender);
    EACH(const struct rival, rival, rivals) {
        struct contender each = contender_of(program, *rival);
        if (firsts[each.name].is_contested)
            g_array_append_val(contenders, each);
    }
    return contenders;
}

static gint64 store_number(const struct program *program, const struct contender *contender)
{
    return PROGRAM_MODULE(program, contender->rival.module)->facts->id;
}

/* New. The linker takes the strongest of a file, and the loader that of the first file. */
static GHashTable *find_winners(struct name_contest *namesakes, const GPtrArray *files,
                                GHashTable *by_module)
{
    GHashTable *winners = id_table_new(NULL);
    EACH_POINTER(const GArray, modules, files) {
        g_autoptr(GHashTable) of_file = id_table_new(NULL);
        EACH(const gint64, id, modules) {
            const GPtrArray *own = g_hash_table_lookup(by_module, ID_KEY(*id));
            for (guint i = 0; own && i < own->len; i++) {
                struct contender *each = own->pdata[i];
                gpointer name = GUINT_TO_POINTER(each->name);
                const struct contender *best = g_hash_table_lookup(of_file, name);
                if (best ? best->rival.strength >= each->rival.strength
                         : g_hash_table_contains(winners, name))
                    continue;
                g_hash_table_insert(of_file, name, each);
                g_hash_table_insert(winners, name, each);
            }
        }
    }
    EACH(struct contender, each, namesakes->contenders)
        each->is_taken |= g_hash_table_lookup(winners, GUINT_TO_POINTER(each->name)) == each;
    return winners;
}

static void hold_contests(struct name_contest *namesakes, const GPtrArray *links)
{
    const struct program *program = namesakes->program;
    g_autoptr(GHashTable) by_module = id_table_new((GDestroyNotify)g_ptr_array_unref);
    EACH(struct contender, each, namesakes->contenders) {
        gpointer key = ID_KEY(store_number(program, each));
        if (!g_hash_table_contains(by_module, key))
            g_hash_table_insert(by_module, key, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_module, key), each);
        g_hash_table_insert(namesakes->by_place,
                            place_key(each->rival.module, each->rival.position), each);
    }
    EACH_POINTER(const GPtrArray, files, links)
        g_ptr_array_add(namesakes->winners, find_winners(namesakes, files, by_module));
    EACH_POINTER(const GPtrArray, files, links)
        EACH(const gint64, id, (const GArray *)files->pdata[0])
            g_hash_table_remove(by_module, ID_KEY(*id));
    /* Outside every link, the rules of a link of the whole view hold. */
    EACH(struct contender, each, namesakes->contenders)
        each->is_taken |=
            g_hash_table_contains(by_module, ID_KEY(store_number(program, each))) &&
            !PROGRAM_MODULE(program, each->rival.module)->is_dropped[each->rival.position];
}

/* The first keeps the name's own number. */
static guint32 add_symbol(struct name_contest *namesakes, const struct contender *contender)
{
    struct program *program = namesakes->program;
    gpointer name = GUINT_TO_POINTER(contender->name);
    if (!g_hash_table_contains(namesakes->choices, name))
        g_hash_table_insert(namesakes->choices, name, ARRAY_OF(guint32));
    GArray *choices = g_hash_table_lookup(namesakes->choices, name);
    guint32 number = choices->len ? program->symbols->len : contender->name;
    g_array_set_size(program->symbols, MAX(program->symbols->len, number + 1));
    *PROGRAM_SYMBOL(program, number) =
        symbol_declared(program, contender->rival.module, contender->rival.position, number);
    if (choices->len)
        PROGRAM_SYMBOL(program, g_array_index(choices, guint32, choices->len - 1))->namesake =
            number;
    g_array_append_val(choices, number);
    return number;
}

static void give_symbols(struct name_contest *namesakes)
{
    g_autoptr(GHashTable) symbols = id_table_new(NULL);
    for (int is_late = 0; is_late < 2; is_late++)
        EACH(struct contender, each, namesakes->contenders) {
            gpointer key = ID_KEY(id_add_number(each->identity, each->name));
            if (each->is_taken && !g_hash_table_contains(symbols, key))
                g_hash_table_insert(symbols, key,
                                    GUINT_TO_POINTER(add_symbol(namesakes, each) + 1));
            each->symbol = GPOINTER_TO_UINT(g_hash_table_lookup(symbols, key)) - 1;
        }
}

struct name_contest *namesakes_new(struct program *program, const GArray *rivals,
                                   const GPtrArray *links)
{
    g_autoptr(name_contest) found = g_new(struct name_contest, 1);
    *found =
        (struct name_contest){program, find_contenders(program, rivals), id_table_new(NULL),
                              g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref),
                              id_table_new((GDestroyNotify)g_array_unref)};
    if (!found->contenders->len)
        return NULL;
    hold_contests(found, links);
    give_symbols(found);
    return g_steal_pointer(&found);
}

void namesakes_free(struct name_contest *namesakes)
{
    g_array_unref(namesakes->contenders);
    g_hash_table_unref(namesakes->by_place);
    g_ptr_array_unref(namesakes->winners);
    g_hash_table_unref(namesakes->choices);
    g_free(namesakes);
}

static const GArray *choices_of(const struct name_contest *namesakes, guint32 name)
{
    return g_hash_table_lookup(namesakes->choices, GUINT_TO_POINTER(name));
}

bool namesakes_concern(const struct name_contest *namesakes, const struct program_module *module)
{
    EACH_RECORD(const guint32, symbol, module->symbols,
                module->facts->code.sections[CODE_SYMBOLS].count)
        if (choices_of(namesakes, *symbol))
            return true;
    return false;
}

/* The copies of an inline function differ where they refer to different namesakes. */
static void keep_referrers(const struct name_contest *namesakes, guint32 position,
                           const bool *has_namesakes, struct program_module *copy)
{
    guint32 count = copy->facts->code.sections[CODE_SYMBOLS].count;
    EACH_PACKED(struct reference_record, reference, &copy->facts->calls, CALLS_REFERENCES) {
        const struct code_symbol *owner =
            pack_record(&copy->facts->code, CODE_SYMBOLS, reference->owner);
        if (owner && reference->target < count && has_namesakes[reference->target] &&
            !(owner->flags & CODE_BORROWED) &&
            !g_hash_table_contains(namesakes->by_place, place_key(position, reference->owner)))
            copy->is_dropped[reference->owner] = false;
    }
}

guint namesakes_bind(const struct name_contest *namesakes, guint link, guint choice,
                     guint32 position, struct program_module *copy)
{
    guint32 count = copy->facts->code.sections[CODE_SYMBOLS].count;
    g_autofree bool *has_namesakes = g_new0(bool, count + 1);
    guint most = 1;
    for (guint32 i = 0; i < count; i++) {
        guint32 name = copy->symbols[i];
        const GArray *choices = choices_of(namesakes, name);
        if (!choices)
            continue;
        const struct contender *own =
                                   g_hash_table_lookup(namesakes->by_place, place_key(position, i)),
                               *winner = link == NO_LINK
                                             ? NULL
                                             : g_hash_table_lookup(namesakes->winners->pdata[link],
                                                                   GUINT_TO_POINTER(name));
        own = own && own->name == name ? own : NULL; /* else a redirect has replaced it */
        winner = !winner && own && own->is_taken ? own : winner;
        most = winner ? most : MAX(most, choices->len);
        copy->symbols[i] =
            winner ? winner->symbol : g_array_index(choices, guint32, choice % choices->len);
        if (own) /* an inline function that is unlike its rivals stays, also where it loses */
            copy->is_dropped[i] =
                own->symbol != copy->symbols[i] && (copy->is_dropped[i] || !own->rival.is_inline);
        has_namesakes[i] = choices->len > 1;
    }
    keep_referrers(namesakes, position, has_namesakes, copy);
    return most;
}
