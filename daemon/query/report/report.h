/* daemon/query/report/report.h: one self-contained HTML page about every type in view. */
#ifndef TL_DAEMON_QUERY_REPORT_REPORT_H
#define TL_DAEMON_QUERY_REPORT_REPORT_H
#include "common/job.h"
#include "daemon/catalog/catalog.h"

struct report_options {
    const char *title;
    const char *folder; /* paths below it are shown relative to it; may be NULL */
    const char *note;   /* may be NULL */
};

/* New. It is incomplete when the job was cancelled. */
GString *report_page(struct catalog *catalog, const struct report_options *options,
                     struct job *job);
#endif
