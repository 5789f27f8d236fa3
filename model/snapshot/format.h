/* model/snapshot/format.h: what the reader and the writer of snapshots agree on. */
#ifndef TL_MODEL_SNAPSHOT_FORMAT_H
#define TL_MODEL_SNAPSHOT_FORMAT_H

#define SNAPSHOT_FORMAT "typelink-snapshot"
enum { SNAPSHOT_VERSION = 1 };
#endif
