/* daemon/scan/symbol_facts.h: the module's symbol table. */
#ifndef TL_DAEMON_SCAN_SYMBOL_FACTS_H
#define TL_DAEMON_SCAN_SYMBOL_FACTS_H
#include "daemon/scan/scan.h"

/* A symbols_shape pack. */
GBytes *symbol_facts(struct scan *scan);
#endif
