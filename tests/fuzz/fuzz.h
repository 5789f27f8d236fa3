/* tests/fuzz/fuzz.h: what libFuzzer calls. */
#ifndef TL_TESTS_FUZZ_FUZZ_H
#define TL_TESTS_FUZZ_FUZZ_H
#include <glib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const char *data, size_t size);
#endif
