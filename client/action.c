#include "client/action.h"

#include <string.h>

extern const struct action index_actions[], launcher_actions[], type_actions[], usage_actions[],
    guard_actions[], link_actions[], inspect_actions[], view_actions[], editor_actions[];

static const struct action *const families[] = {
    index_actions, launcher_actions, type_actions, usage_actions,  guard_actions,
    link_actions,  inspect_actions,  view_actions, editor_actions,
};

const struct action *action_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const struct action *action = families[i]; action->name; action++)
            if (strcmp(action->name, name) == 0)
                return action;
    return NULL;
}
