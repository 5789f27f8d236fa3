/* The command table, the daemon's methods and the client's actions agree. */
#include "client/action.h"
#include "common/command.h"
#include "common/each.h"
#include "daemon/query/methods.h"
#include "daemon/server/rpc.h"

static int count_methods(const char *name)
{
    int count = g_strv_contains(server_methods, name) ? 1 : 0;
    for (const struct method *method = methods; method->name; method++)
        count += g_str_equal(method->name, name);
    return count;
}

static void test_each_command_is_served(void)
{
    EACH_COMMAND(command) {
        g_test_message("%s", command->name);
        const struct action *action = action_find(command->name);
        bool on_command_line = command->example, in_client_alone = action && action->run;
        g_assert_true(command_find(command->name) == command);
        g_assert_cmpint(action != NULL, ==, on_command_line);
        g_assert_cmpint(count_methods(command->name), ==, in_client_alone ? 0 : 1);
    }
}

static void test_each_method_is_a_command(void)
{
    for (const struct method *method = methods; method->name; method++)
        g_assert_nonnull(command_find(method->name));
    for (const char *const *name = server_methods; *name; name++)
        g_assert_nonnull(command_find(*name));
}

static void test_each_action_is_a_command(void)
{
    g_autoptr(GPtrArray) actions = action_list();
    EACH_POINTER(const struct action, action, actions) {
        g_assert_nonnull(command_find(action->name));
        g_assert_true(action_find(action->name) == action);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/commands/served", test_each_command_is_served);
    g_test_add_func("/commands/methods", test_each_method_is_a_command);
    g_test_add_func("/commands/actions", test_each_action_is_a_command);
    return g_test_run();
}
