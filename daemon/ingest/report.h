/* daemon/ingest/report.h: what an ingest did. */
#ifndef TL_DAEMON_INGEST_REPORT_H
#define TL_DAEMON_INGEST_REPORT_H
#include <glib.h>

struct notice {
    char *path, *message;
};

typedef struct ingest_report {
    guint added, replaced, unchanged, removed;
    GArray *refused, *warnings; /* struct notice */
} ingest_report;

struct ingest_report *ingest_report_new(void);
void ingest_report_free(struct ingest_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ingest_report, ingest_report_free)

/* Copies both strings into `notices`, one of the report's lists. */
void notice_add(GArray *notices, const char *path, const char *message);
#endif
