#include <stdlib.h>

#include "orchard.h"

struct tree *plant(struct tree *others, enum fruit fruit, spot spot)
{
    struct tree *tree = malloc(sizeof *tree);
    if (!tree)
        abort();
    tree->height = 0.5;
    tree->fruit = fruit;
    tree->next = others;
    tree->spot = spot;
    tree->age = 0;
    return tree;
}

void grow(struct tree *trees, int years)
{
    for (struct tree *tree = trees; tree; tree = tree->next) {
        tree->age += years;
        tree->height += 0.4 * years;
    }
}
