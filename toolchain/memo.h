/* toolchain/memo.h: what compilers have answered, kept as files in the index's folder so that each
 * is asked once. Losing them costs only time. */
#ifndef TL_TOOLCHAIN_MEMO_H
#define TL_TOOLCHAIN_MEMO_H
#include <glib.h>

/* New; NULL when there is no answer, or one of its witnesses has changed. */
GStrv memo_recall(const char *index, char *const *question);

/* `witnesses` are the files on which the answer rests. Nothing is kept in an index that does not
 * exist yet, or is another user's. */
void memo_keep(const char *index, char *const *question, char *const *answer,
               char *const *witnesses);

/* A hash of the files' sizes and times. */
guint64 files_stamp(char *const *paths);
#endif
