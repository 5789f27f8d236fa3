#include "common/job.h"

#include "common/error.h"

bool job_continues(const struct job *job, GError **error)
{
    return !job->cancelled || !job->cancelled(job->owner) ||
           fail(error, ERROR_CANCELLED, "the request was cancelled");
}

void job_progress(const struct job *job, const char *stage, guint done, guint total)
{
    if (job->progress)
        job->progress(job->owner, stage, done, total);
}
