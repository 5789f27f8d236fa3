#include "daemon/ingest/report.h"

#include <stdbool.h>

#include "common/each.h"

static void notice_clear(gpointer element)
{
    struct notice *notice = element;
    g_free(notice->path);
    g_free(notice->message);
}

struct ingest_report *ingest_report_new(void)
{
    struct ingest_report *report = g_new0(struct ingest_report, 1);
    report->refused = ARRAY_OF(struct notice);
    report->warnings = ARRAY_OF(struct notice);
    g_array_set_clear_func(report->refused, notice_clear);
    g_array_set_clear_func(report->warnings, notice_clear);
    return report;
}

void ingest_report_free(struct ingest_report *report)
{
    g_array_unref(report->refused);
    g_array_unref(report->warnings);
    g_free(report);
}

void notice_add(GArray *notices, const char *path, const char *message)
{
    struct notice notice = {g_utf8_make_valid(path, -1), g_utf8_make_valid(message, -1)};
    g_array_append_val(notices, notice);
}
