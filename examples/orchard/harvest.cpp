#include "orchard.h"

extern "C" int printf(const char *format, ...);

namespace harvest
{
template <class Weight> struct Crate {
    const char *label;
    Weight kilos;
};

struct Picker {
    virtual ~Picker() = default;
    virtual double pick(const tree &from) const = 0;
};

struct Ladder : Picker {
    double reach = 3;
    double pick(const tree &from) const override
    {
        return 8 * (from.height < reach ? from.height : reach);
    }
};
} // namespace harvest

void print_harvest(const tree *trees)
{
    harvest::Crate<double> crates[] = {{"apples", 0}, {"pears", 0}, {"plums", 0}};
    harvest::Ladder ladder;
    for (const tree *each = trees; each; each = each->next)
        crates[each->fruit].kilos += ladder.pick(*each);
    for (const auto &crate : crates)
        printf("%5.1f kg of %s\n", crate.kilos, crate.label);
}
