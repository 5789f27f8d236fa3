/* Workers that misbehave in ways that no input file brings about on demand. */
#include <string.h>
#include <unistd.h>

#include "common/error.h"
#include "common/io.h"
#include "daemon/worker/frame.h"
#include "daemon/worker/task.h"
#include "daemon/worker/worker.h"

static GVariant *echo(GVariant *request, G_GNUC_UNUSED GError **error)
{
    return g_variant_ref(request);
}

static void send_half_a_frame(void)
{
    const guint64 start[] = {1000, 0};
    io_write_all(WORKER_CHANNEL, start, sizeof start);
}

static GVariant *stall(G_GNUC_UNUSED GVariant *request, G_GNUC_UNUSED GError **error)
{
    send_half_a_frame();
    pause();
    return NULL;
}

static GVariant *quit(G_GNUC_UNUSED GVariant *request, G_GNUC_UNUSED GError **error)
{
    send_half_a_frame();
    _exit(0);
}

static GVariant *babble(GVariant *request, GError **error)
{
    const guint64 frame[] = {8, 0x0123456789abcdef};
    io_write_all(WORKER_CHANNEL, frame, sizeof frame);
    return echo(request, error);
}

static GVariant *chatter(G_GNUC_UNUSED GVariant *request, G_GNUC_UNUSED GError **error)
{
    for (guint done = 0; done < G_MAXUINT; done++, g_usleep(G_TIME_SPAN_MILLISECOND))
        task_progress("busy", done, G_MAXUINT);
    return NULL;
}

static const struct task tasks[] = {{"echo", echo},     {"stall", stall},     {"quit", quit},
                                    {"babble", babble}, {"chatter", chatter}, {0}};

static void assert_echoes(struct worker *process)
{
    g_autofree char *text = g_strnfill(1 << 20, 'x'); /* more than a socket holds */
    g_autoptr(GVariant) answer = worker_call(process, "echo", g_variant_new_string(text),
                                             WORKER_UNLIMITED, &(struct job){0}, NULL);
    g_assert_true(strcmp(g_variant_get_string(answer, NULL), text) == 0);
}

static void assert_fails(const char *task, enum worker_time time, const struct job *job,
                         enum error_code code)
{
    g_autoptr(worker) process = worker_new();
    g_autoptr(GError) error = NULL;
    assert_echoes(process);
    g_assert_null(worker_call(process, task, g_variant_new("()"), time, job, &error));
    g_assert_cmpint(error_code(error), ==, code);
    assert_echoes(process);
}

static void test_time_runs_out(const void *task)
{
    assert_fails(task, WORKER_TIME_LIMITED, &(struct job){0}, ERROR_LIMIT);
}

static void test_nonsense_is_a_crash(const void *task)
{
    assert_fails(task, WORKER_UNLIMITED, &(struct job){0}, ERROR_INPUT);
}

static bool is_cancelled_soon(void *questions)
{
    return ++*(int *)questions > 10;
}

static void test_a_stalled_frame_can_be_cancelled(void)
{
    assert_fails("stall", WORKER_UNLIMITED, &(struct job){is_cancelled_soon, NULL, &(int){0}},
                 ERROR_CANCELLED);
}

/* Found by fuzzing: asking for the bytes of an empty box aborts inside GLib. */
static void test_a_result_with_an_empty_box_is_refused(void)
{
    const char frame[] = "result\0\0"
                         "\0(v)\7";
    g_autoptr(GBytes) bytes = g_bytes_new(frame, sizeof frame - 1);
    g_autofree char *label = NULL;
    g_assert_null(frame_decode(bytes, &label));
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--worker") == 0) {
        task_serve((const struct task *const[]){tasks, NULL});
        return 0;
    }
    g_setenv("TYPELINK_WORKER_SECONDS", "1", true);
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/worker/stalls-in-a-frame", "stall", test_time_runs_out);
    g_test_add_data_func("/worker/only-reports-progress", "chatter", test_time_runs_out);
    g_test_add_data_func("/worker/quits-in-a-frame", "quit", test_nonsense_is_a_crash);
    g_test_add_data_func("/worker/babbles", "babble", test_nonsense_is_a_crash);
    g_test_add_func("/worker/cancelled", test_a_stalled_frame_can_be_cancelled);
    g_test_add_func("/worker/empty-box", test_a_result_with_an_empty_box_is_refused);
    return g_test_run();
}
