/* Lines out of bytes, and files that appear whole. */
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/error.h"
#include "common/io.h"
#include "common/lines.h"

static void test_lines_do_not_depend_on_the_cuts(void)
{
    const char text[] = "one\n\ntwo\r\nthree";
    for (size_t step = 1; step < sizeof text; step++) {
        struct lines lines = {0};
        g_autoptr(GString) found = g_string_new(NULL);
        for (size_t at = 0; at < strlen(text); at += step) {
            lines_feed(&lines, text + at, MIN(step, strlen(text) - at));
            for (GString *line; (line = lines_take(&lines)); g_string_free(line, true))
                g_string_append_printf(found, "<%s>", line->str);
        }
        g_assert_cmpstr(found->str, ==, "<one><><two\r>");
        g_assert_cmpuint(lines_pending(&lines), ==, strlen("three"));
        lines_clear(&lines);
    }
}

static void enter_empty_folder(void)
{
    g_autofree char *folder = g_dir_make_tmp("typelink-test-XXXXXX", NULL);
    g_assert_no_errno(chdir(folder));
}

static void delete_folder(void)
{
    g_autofree char *folder = g_get_current_dir();
    unlink("out");
    unlink("link");
    g_assert_no_errno(chdir("/"));
    g_assert_no_errno(rmdir(folder));
}

static void assert_files(guint expected, const char *content_of_out)
{
    g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
    guint count = 0;
    while (g_dir_read_name(folder))
        count++;
    g_assert_cmpuint(count, ==, expected);
    g_autofree char *content = NULL;
    g_file_get_contents("out", &content, NULL, NULL);
    g_assert_cmpstr(content, ==, content_of_out);
}

static void test_replacing_follows_links_and_keeps_the_mode(void)
{
    enter_empty_folder();
    g_assert_true(io_replace_file("out", "old", 3, NULL));
    g_assert_no_errno(chmod("out", 0600));
    g_assert_no_errno(symlink("out", "link"));
    g_assert_true(io_replace_file("link", "newer", 5, NULL));
    assert_files(2, "newer");
    struct stat status;
    g_assert_no_errno(stat("out", &status));
    g_assert_cmpint(status.st_mode & ACCESSPERMS, ==, 0600);
    delete_folder();
}

static void test_a_failed_write_leaves_the_old_file(void)
{
    enter_empty_folder();
    g_assert_true(io_replace_file("out", "old", 3, NULL));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
    g_autoptr(GError) error = NULL;
    bool written = io_replace_file("out", "too long", 8, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    g_assert_false(written);
    g_assert_cmpstr(error->message, ==, "cannot write out: File too large");
    g_assert_cmpint(error_code(error), ==, ERROR_STORAGE);
    g_assert_false(io_replace_file("absent/out", "x", 1, NULL));
    g_assert_false(io_replace_file(".", "x", 1, NULL));
    assert_files(1, "old");
    delete_folder();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/lines/cuts", test_lines_do_not_depend_on_the_cuts);
    g_test_add_func("/io/replace", test_replacing_follows_links_and_keeps_the_mode);
    g_test_add_func("/io/failure", test_a_failed_write_leaves_the_old_file);
    return g_test_run();
}
