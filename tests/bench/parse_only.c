/* parse_only FILE...: reads the bitcode on every core, each file in a new context, and does nothing
 * with it. This is the peer against which ingest is measured. */
#include <llvm-c/BitReader.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "worker/llvm/ir/context.h"

static void give_up(const char *message)
{
    fprintf(stderr, "parse_only: %s\n", message);
    _exit(EXIT_FAILURE);
}

static void parse(const char *path)
{
    g_autoptr(ir_context) context = ir_context_new();
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef module;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message) ||
        LLVMParseBitcodeInContext2(context->llvm, buffer, &module))
        give_up(path);
    LLVMDisposeMemoryBuffer(buffer);
}

int main(int argc, char **argv)
{
    ir_initialize(give_up);
    atomic_int *taken =
        mmap(NULL, sizeof *taken, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (guint core = 0; core < g_get_num_processors(); core++) {
        if (fork() != 0)
            continue;
        for (int next; (next = ++*taken) < argc;)
            parse(argv[next]);
        _exit(EXIT_SUCCESS);
    }
    int outcome = EXIT_SUCCESS;
    for (int status; wait(&status) > 0;)
        outcome = status ? EXIT_FAILURE : outcome;
    return outcome;
}
