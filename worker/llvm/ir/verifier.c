#include "worker/llvm/ir/verifier.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/each.h"
#include "common/io.h"
#include "toolchain/object.h"
#include "worker/llvm/ir/context.h"
#include "worker/llvm/ir/hints.h"
#include "worker/llvm/ir/text.h"
#include "worker/llvm/ir/walk.h"

/* Printing an instruction takes time in proportion to the whole module. */
enum { MOST_PROBLEMS = 100, MOST_PRINTED_INSTRUCTIONS = 2000, LONGEST_EXCERPT = 240 };

/* After each complaint, the verifier prints the values and nodes that it is about. */
#define PRINTED_IR                                                               \
    "^(\\s|$|[%@;<\\[{}$]|!(\\d|DI\\w+\\(|\\{|\"|\\S+ = )|(define|declare) .*@|" \
    "(ptr|label|void|half|float|double|i\\d+)( [-%@(\\d]| addrspace| null|$))"

static bool is_instruction(const char *printed)
{
    return g_str_has_prefix(printed, "  ");
}

static void add_excerpt(struct problem *problem, const char *printed)
{
    /* A definition comes before the use that it does not dominate. */
    bool better =
        is_instruction(printed) && (!problem->excerpt || !is_instruction(problem->excerpt) ||
                                    strstr(problem->message, "dominate"));
    if (*printed && (better || !problem->excerpt)) {
        g_free(problem->excerpt);
        problem->excerpt = g_strndup(printed, LONGEST_EXCERPT);
    }
}

static GPtrArray *split_complaints(const char *output)
{
    GPtrArray *problems = problems_new();
    g_autoptr(GPtrArray) lines = text_lines(output, strlen(output));
    struct problem *last = NULL;
    EACH_POINTER(const char, line, lines) {
        if (last && text_matches(line, PRINTED_IR))
            add_excerpt(last, line);
        else if (problems->len < MOST_PROBLEMS)
            last = problem_add(problems, "%s", line);
        else
            break;
    }
    return problems;
}

/* NULL when there are none. */
static GPtrArray *module_complaints(LLVMModuleRef module)
{
    char *message = NULL;
    bool failed = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    g_autofree char *output = ir_take_message(message);
    if (!failed)
        return NULL;
    return split_complaints(*output ? output : "the verifier rejects the module");
}

/* Only this call ties a complaint to its function, and it writes to standard error alone. */
static GPtrArray *function_complaints(LLVMValueRef function)
{
    g_autoptr(GString) output = g_string_new(NULL);
    IO_AUTOCLOSE int capture = memfd_create("verifier", MFD_CLOEXEC);
    IO_AUTOCLOSE int original = dup(STDERR_FILENO);
    if (capture >= 0 && original >= 0 && dup2(capture, STDERR_FILENO) >= 0) {
        LLVMVerifyFunction(function, LLVMPrintMessageAction);
        dup2(original, STDERR_FILENO);
        lseek(capture, 0, SEEK_SET);
        io_read_to_end(capture, output);
    }
    return split_complaints(output->str);
}

/* Up to the attachments, whose numbers depend on who prints them. */
static bool prints_as(LLVMValueRef instruction, const char *excerpt)
{
    g_autofree char *text = ir_take_message(LLVMPrintValueToString(instruction));
    const char *attachments = strstr(excerpt, ", !");
    return strncmp(text, excerpt,
                   attachments ? (size_t)(attachments - excerpt) : strlen(excerpt)) == 0;
}

/* The instruction that the problem shows, when exactly one looks like it. */
static LLVMValueRef find_instruction(LLVMValueRef function, const char *excerpt, int *budget)
{
    LLVMValueRef found = NULL;
    EACH_INSTRUCTION(instruction, function) {
        if (--*budget < 0)
            return NULL;
        if (!prints_as(instruction, excerpt))
            continue;
        if (found || strstr(excerpt, " = "))
            return found ? NULL : instruction;
        found = instruction;
    }
    return found;
}

static bool is_kind(LLVMMetadataRef node, LLVMMetadataKind kind)
{
    return node && LLVMGetMetadataKind(node) == kind;
}

static void locate_in_source(struct problem *problem, LLVMValueRef function, int *budget)
{
    LLVMValueRef instruction = problem->excerpt && is_instruction(problem->excerpt)
                                   ? find_instruction(function, problem->excerpt, budget)
                                   : NULL;
    LLVMMetadataRef location = instruction ? LLVMInstructionGetDebugLoc(instruction) : NULL;
    LLVMMetadataRef scope = location ? LLVMDILocationGetScope(location) : NULL;
    bool exact = is_kind(scope, LLVMDISubprogramMetadataKind) ||
                 is_kind(scope, LLVMDILexicalBlockMetadataKind);
    scope = exact ? scope : LLVMGetSubprogram(function);
    if (!exact && !is_kind(scope, LLVMDISubprogramMetadataKind))
        return;
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    if (!is_kind(file, LLVMDIFileMetadataKind))
        return;
    unsigned length;
    const char *part = LLVMDIFileGetDirectory(file, &length);
    g_autofree char *folder = g_strndup(length ? part : "", length);
    part = LLVMDIFileGetFilename(file, &length);
    g_autofree char *name = g_strndup(length ? part : "", length);
    problem->source =
        g_path_is_absolute(folder) ? g_canonicalize_filename(name, folder) : g_strdup(name);
    problem->line = exact ? LLVMDILocationGetLine(location) : LLVMDISubprogramGetLine(scope);
    problem->column = exact ? LLVMDILocationGetColumn(location) : 0;
}

static bool has_message(const GPtrArray *problems, guint count, const char *message)
{
    for (guint i = 0; i < count; i++)
        if (strcmp(((struct problem *)problems->pdata[i])->message, message) == 0)
            return true;
    return false;
}

/* The functions' complaints, then those of `all` that belong to no function. */
static void gather(LLVMModuleRef module, GPtrArray *all, bool from_text, GPtrArray *problems)
{
    int budget = MOST_PRINTED_INSTRUCTIONS;
    EACH_FUNCTION(function, module) {
        if (problems->len >= MOST_PROBLEMS || LLVMIsDeclaration(function) ||
            !LLVMVerifyFunction(function, LLVMReturnStatusAction))
            continue;
        GPtrArray *found = function_complaints(function);
        EACH_POINTER(struct problem, problem, found) {
            problem->symbol = g_strdup(ir_name(function));
            if (!from_text)
                locate_in_source(problem, function, &budget);
        }
        g_ptr_array_extend_and_steal(problems, found);
    }
    guint placed = problems->len;
    for (guint i = 0; i < all->len;) {
        if (has_message(problems, placed, ((struct problem *)all->pdata[i])->message))
            i++;
        else
            g_ptr_array_add(problems, g_ptr_array_steal_index(all, i));
    }
}

static void locate_in_text(struct problem *problem, const GPtrArray *lines)
{
    problem->line = text_locate(lines, problem->symbol, problem->excerpt);
    if (problem->line)
        problem->column = strspn(lines->pdata[problem->line - 1], " \t") + 1;
}

static void explain(LLVMModuleRef module, GBytes *input, GPtrArray *all, GPtrArray *problems)
{
    gsize size;
    const char *data = g_bytes_get_data(input, &size);
    g_autoptr(GPtrArray) lines =
        format_of(data, size) == FORMAT_TEXT ? text_lines(data, size) : NULL;
    gather(module, all, lines != NULL, problems);
    LLVMStripModuleDebugInfo(module);
    g_autoptr(GPtrArray) remaining = module_complaints(module);
    g_autofree char *newer = hint_for_newer_producer(input);
    bool code_blamed = false;
    EACH_POINTER(struct problem, problem, problems) {
        problem->in_debug_info =
            !remaining || !has_message(remaining, remaining->len, problem->message);
        code_blamed |= !problem->in_debug_info;
    }
    if (remaining && !code_blamed) /* the verifier stopped short of it the first time */
        g_ptr_array_extend_and_steal(problems, g_steal_pointer(&remaining));
    EACH_POINTER(struct problem, problem, problems) {
        problem->hint = newer ? g_strdup(newer) : hint_for_verifier(problem);
        if (lines)
            locate_in_text(problem, lines);
    }
}

static void check_debug_version(LLVMModuleRef module, GPtrArray *problems)
{
    unsigned version = LLVMGetModuleDebugMetadataVersion(module),
             wanted = LLVMDebugMetadataVersion();
    if (version == wanted || !LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu"))
        return;
    struct problem *problem =
        problem_add(problems,
                    "the module flag \"Debug Info Version\" is %s, so LLVM's tools drop all of "
                    "the debug info",
                    version ? "out of date" : "missing");
    problem->in_debug_info = true;
    problem->hint = g_strdup_printf(
        "list !{i32 2, !\"Debug Info Version\", i32 %u} in !llvm.module.flags; a producer calls "
        "addModuleFlag(Module::Warning, \"Debug Info Version\", DEBUG_METADATA_VERSION)",
        wanted);
}

bool verifier_check(LLVMModuleRef module, GBytes *input, GPtrArray *problems)
{
    g_autoptr(GPtrArray) all = module_complaints(module), version = problems_new();
    check_debug_version(module, version);
    if (all)
        explain(module, input, all, problems);
    g_ptr_array_extend_and_steal(problems, g_steal_pointer(&version));
    return !all;
}
