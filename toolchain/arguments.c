#include "toolchain/arguments.h"

#include <fnmatch.h>
#include <string.h>

#include "common/each.h"

static const char *const wrappers[] = {
    "ccache", "sccache", "distcc", "icecc", "buildcache", "env", "typelink-cc", NULL,
};

static const char *const linkers[] = {"ld", "ld.*", "*-ld", "*-ld.*", "mold", NULL};

static const char *const source_names[] = {
    "*.[cCimM]", "*.cc", "*.cp", "*.cxx", "*.cpp", "*.CPP", "*.c++", "*.ii", "*.mm", NULL,
};

static const char *const source_languages[] = {
    "c", "c++", "cpp-output", "c++-cpp-output", "objective-c", "objective-c++", NULL,
};

/* clang-format off */
static const char *const makes_no_object[] = {
    "-E", "-S", "-M", "-MM", "-fsyntax-only", "-###", "--version", "--help*", "--target-help",
    "-print-*", "--print-*", "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs",
    "--analyze", "--precompile", "--preprocess", "--assemble", "-emit-ast", "-cc1*", NULL,
};

static const char *const takes_value[] = {
    "-[ABDFILTUelouxz]", "-M[FJQT]", "-X*", "-include", "-include-pch", "-imacros", "-isystem",
    "-iquote", "-idirafter", "-iprefix", "-iwithprefix", "-iwithprefixbefore", "-isysroot",
    "-imultilib", "-iframework", "-iwithsysroot", "-isystem-after", "-cxx-isystem", "-ivfsoverlay",
    "--sysroot", "-target", "-arch", "-mllvm", "--param", "-aux-info", "-dumpbase",
    "-dumpbase-ext", "-dumpdir", "-wrapper", "-specs", "--config", "-resource-dir", "-rpath",
    "-gcc-toolchain", "--serialize-diagnostics", "-fdebug-compilation-dir", "--output",
    "--include", "--std", NULL,
};

/* They choose warnings, debug info, instrumentation or further outputs, or run other code. */
static const char *const without_meaning[] = {
    "-W*", "-w", "-pedantic*", "-M*", "-g*", "-v", "--verbose", "-H", "-Q", "-pipe", "-p", "-pg",
    "-d*", "-time*", "-save-*", "--save-*", "--param*", "-aux-info", "-wrapper", "-specs*",
    "--specs*", "-B*", "-mllvm", "-Xassembler", "-Xanalyzer", "--serialize-diagnostics",
    "--coverage", "-coverage", "-f*profile*", "-f*coverage*", "-f*lto*", "-fembed-bitcode*",
    "-fwhole-program*", "-fvirtual-function-elimination", "-f*sanitize*", "-fdump-*",
    "-fopt-info*", "-fstack-usage", "-fcallgraph-info*", "-ftime-*", "-f*optimization-record*",
    "-R*", "-f*diagnostics*", "-fmessage-length*", "-fdebug-*", "-ffile-compilation-dir*",
    "-f*eliminate-unused-debug-*", "-f*standalone-debug", "-f*limit-debug-info", "-fplugin*",
    "-fpass-plugin*", "-finstrument-function*", "-fxray-*", "-fdeps-*", "-fmodule-output*",
    "-fproc-stat-report*", "-fcrash-diagnostics*", "-fno-integrated-*", "-no-integrated-*", NULL,
};

static const char *const for_the_linker[] = {
    "-[LTelz]*", "-u", "-r", "-shared", "-static", "-static-pie", "-nostdlib", "-nostartfiles",
    "-fuse-ld=*", "--ld-path=*", "-rpath", "-rdynamic", "-s", "-u[!n]*", "-un[!d]*", NULL,
};
/* clang-format on */

struct command_parser {
    struct compiler_command *command;
    const char *language;
    bool compiles, makes_no_object, has_inputs;
};

bool word_matches(const char *word, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, word, 0) == 0)
            return true;
    return false;
}

static char *keep(struct compiler_command *command, const char *word)
{
    return word ? g_string_chunk_insert(command->strings, word) : NULL;
}

/* `value` may be NULL. */
static void append(struct compiler_command *command, GPtrArray *list, const char *word,
                   const char *value)
{
    g_ptr_array_add(list, keep(command, word));
    if (value)
        g_ptr_array_add(list, keep(command, value));
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *const *skip_wrappers(const char *const *words)
{
    while (words[0] && words[1]) {
        const char *name = file_name(words[0]);
        if (strcmp(name, "typelink") == 0) {
            while (words[1] && strcmp(*words++, "cc") != 0)
                ;
        } else if (*words[1] != '-' &&
                   (word_matches(name, wrappers) || word_matches(words[0], PATTERNS("[A-Z]*=*")))) {
            words++;
        } else {
            break;
        }
    }
    return words;
}

static void take_input(struct command_parser *parser, const char *path)
{
    struct compiler_command *command = parser->command;
    bool is_source = parser->language ? word_matches(parser->language, source_languages)
                                      : word_matches(path, source_names);
    bool is_header = parser->language ? g_str_has_suffix(parser->language, "-header")
                                      : word_matches(path, PATTERNS("*.[hH]", "*.hh", "*.h?[px+]"));
    if (strcmp(path, "-") == 0) {
        command->reads_stdin = true;
    } else if (!is_header) {
        struct compiler_source source = {keep(command, path), parser->language,
                                         command->link_words->len};
        if (is_source)
            g_array_append_val(command->sources, source);
        append(command, command->link_words, path, NULL);
        parser->has_inputs = true;
    }
}

/* Of "-Wp,-MD,a.d,-DX", only the macros and search paths. */
static void take_preprocessor_list(struct compiler_command *command, const char *list)
{
    g_auto(GStrv) parts = g_strsplit(list, ",", 0);
    for (char **part = parts; *part; part++) {
        if (word_matches(*part, PATTERNS("-[DUI]?*")))
            append(command, command->flags, *part, NULL);
        else if (part[1] && word_matches(*part, PATTERNS("-[DUI]", "-include", "-isystem")))
            append(command, command->flags, part[0], part[1]);
    }
}

static void take_flag(struct compiler_command *command, const char *word, const char *value)
{
    if (g_str_has_prefix(word, "-Wp,")) {
        take_preprocessor_list(command, word + strlen("-Wp,"));
    } else if (strcmp(word, "-include") == 0 && value) {
        /* The driver would prefer a precompiled header beside it, which may be gcc's. */
        append(command, command->flags, "-Xclang", word);
        append(command, command->flags, "-Xclang", value);
    } else if (g_str_has_prefix(word, "-ffile-prefix-map=")) {
        g_autofree char *for_macros = g_strconcat("-fmacro", word + strlen("-ffile"), NULL);
        append(command, command->flags, for_macros, NULL);
    } else if (word_matches(word, PATTERNS("-fsanitize=address*", "-fsanitize=*,address*"))) {
        append(command, command->flags, "-fsanitize=address", NULL); /* headers test for it */
    } else if (word_matches(word, PATTERNS("-gcc-toolchain")) ||
               !word_matches(word, without_meaning)) {
        append(command, command->flags, word, value);
    }
}

/* The value of an option such as -o, whether it is joined to it or not. */
static const char *value_of(const char *word, const char *value, const char *option)
{
    if (!g_str_has_prefix(word, option))
        return NULL;
    return word[strlen(option)] ? word + strlen(option) : value;
}

static const char *output_in(const char *word, const char *value)
{
    if (strcmp(word, "--output") == 0)
        return value;
    const char *joined = value_of(word, NULL, "--output=");
    return joined ? joined : value_of(word, value, "-o");
}

static void take_option(struct command_parser *parser, const char *word, const char *value)
{
    struct compiler_command *command = parser->command;
    const char *output = output_in(word, value), *language = value_of(word, value, "-x");
    if (output) {
        command->output = keep(command, output);
    } else if (language) {
        parser->language = strcmp(language, "none") == 0 ? NULL : keep(command, language);
    } else if (word_matches(word, PATTERNS("-c", "--compile"))) {
        parser->compiles = true;
    } else if (strcmp(word, "-emit-llvm") == 0) {
        command->emits_bitcode = true;
    } else if (word_matches(word, makes_no_object)) {
        parser->makes_no_object = true;
    } else if (g_str_has_prefix(word, "-Wl,")) {
        g_auto(GStrv) parts = g_strsplit(word + strlen("-Wl,"), ",", 0);
        for (char **part = parts; *part; part++) /* the compiler's -static means more */
            append(command, command->link_words, strcmp(*part, "-static") == 0 ? "-Bstatic" : *part,
                   NULL);
        parser->has_inputs = true;
    } else if (strcmp(word, "-Xlinker") == 0 && value) {
        append(command, command->link_words, strcmp(value, "-static") == 0 ? "-Bstatic" : value,
               NULL);
    } else if (word_matches(word, for_the_linker)) {
        append(command, command->link_words, word, value);
        parser->has_inputs |= word[1] == 'l';
    } else {
        take_flag(command, word, value);
    }
}

/* How many words load a plugin or pass it an argument, as "-Xclang -load -Xclang x.so" does. */
static int plugin_words(const char *const *words)
{
    bool is_plugin = strcmp(words[0], "-Xclang") == 0 && words[1] && words[2] && words[3] &&
                     word_matches(words[1], PATTERNS("-load", "-*plugin*", "-dependency-file"));
    return is_plugin ? 4 : 0;
}

static void parse_driver(struct compiler_command *command, const char *const *words)
{
    struct command_parser parser = {.command = command};
    for (bool only_inputs = false; *words;) {
        const char *word = *words;
        int skipped = only_inputs ? 0 : plugin_words(words);
        words += skipped ? skipped : 1;
        if (skipped || !*word)
            continue;
        if (only_inputs || word[0] != '-' || !word[1])
            take_input(&parser, word);
        else if (strcmp(word, "--") == 0)
            only_inputs = true;
        else
            take_option(&parser, word, *words && word_matches(word, takes_value) ? *words++ : NULL);
    }
    if (!parser.makes_no_object && parser.has_inputs)
        command->mode = parser.compiles ? COMPILER_COMPILES : COMPILER_LINKS;
}

static void parse_linker(struct compiler_command *command, const char *const *words)
{
    g_autofree char *flavour = g_strconcat("-fuse-ld=", file_name(command->compiler), NULL);
    append(command, command->link_words, flavour, "-nostartfiles");
    for (; *words; words++) {
        if (words[1] && word_matches(*words, PATTERNS("-o", "--output")))
            command->output = keep(command, *++words);
        else
            append(command, command->link_words, *words, NULL);
    }
    command->mode = command->output ? COMPILER_LINKS : COMPILER_OTHER;
}

struct compiler_command *compiler_command_parse(const char *const *words)
{
    struct compiler_command *command = g_new0(struct compiler_command, 1);
    command->sources = ARRAY_OF(struct compiler_source);
    command->flags = g_ptr_array_new();
    command->link_words = g_ptr_array_new();
    command->strings = g_string_chunk_new(1024);
    words = skip_wrappers(words);
    command->compiler = keep(command, words[0]);
    if (words[0] && word_matches(file_name(words[0]), linkers))
        parse_linker(command, words + 1);
    else if (words[0])
        parse_driver(command, words + 1);
    return command;
}

void compiler_command_free(struct compiler_command *command)
{
    g_array_unref(command->sources);
    g_ptr_array_unref(command->flags);
    g_ptr_array_unref(command->link_words);
    g_string_chunk_free(command->strings);
    g_free(command);
}

char *compiler_command_output(const struct compiler_command *command,
                              const struct compiler_source *source)
{
    if (command->output || command->mode == COMPILER_LINKS)
        return g_strdup(command->output ? command->output : "a.out");
    const char *name = file_name(source->path), *dot = strrchr(name, '.');
    int length = dot ? dot - name : (int)strlen(name);
    return g_strdup_printf("%.*s.%s", length, name, command->emits_bitcode ? "bc" : "o");
}
