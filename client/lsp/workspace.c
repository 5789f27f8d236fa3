#include "client/lsp/workspace.h"

#include <string.h>

#include "common/each.h"
#include "common/path.h"

void workspace_init(struct workspace *workspace, const char *named_index, const char *program)
{
    *workspace = (struct workspace){
        .named_index = named_index,
        .program = program,
        .roots = g_ptr_array_new_with_free_func(g_free),
        .documents = g_ptr_array_new_with_free_func((GDestroyNotify)document_unref),
        .indexes = g_ptr_array_new_with_free_func((GDestroyNotify)index_close),
        .published = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
}

void workspace_clear(struct workspace *workspace)
{
    cJSON_Delete(workspace->capabilities);
    g_ptr_array_unref(workspace->roots);
    g_ptr_array_unref(workspace->documents);
    g_ptr_array_unref(workspace->indexes);
    g_hash_table_unref(workspace->published);
}

static void add_root(struct workspace *workspace, const char *uri)
{
    char *root = uri ? g_filename_from_uri(uri, NULL, NULL) : NULL;
    if (root)
        g_ptr_array_add(workspace->roots, root);
}

void workspace_configure(struct workspace *workspace, const cJSON *params)
{
    workspace->capabilities = cJSON_Duplicate(json_get(params, "capabilities"), true);
    const cJSON *folder;
    cJSON_ArrayForEach(folder, json_get(params, "workspaceFolders"))
        add_root(workspace, json_text(folder, "uri"));
    if (!workspace->roots->len)
        add_root(workspace, json_text(params, "rootUri"));
    const char *path = json_text(params, "rootPath");
    if (!workspace->roots->len)
        g_ptr_array_add(workspace->roots, g_canonicalize_filename(path ? path : ".", NULL));
}

const cJSON *workspace_capability(const struct workspace *workspace, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", 0);
    const cJSON *value = workspace->capabilities;
    for (char **key = keys; *key; key++)
        value = json_get(value, *key);
    return value;
}

struct index *workspace_index_at(struct workspace *workspace, const char *folder)
{
    EACH_POINTER(struct index, index, workspace->indexes)
        if (g_strcmp0(index->session->index, folder) == 0)
            return index;
    return NULL;
}

/* The named index, or else the nearest at or above `path`; NULL when it does not exist. */
static struct index *index_for(struct workspace *workspace, const char *path)
{
    g_autofree char *found = workspace->named_index ? g_strdup(workspace->named_index)
                             : path                 ? index_above(path)
                                                    : NULL;
    if (!found || !g_file_test(found, G_FILE_TEST_IS_DIR))
        return NULL;
    g_autofree char *folder = path_resolve(NULL, found);
    if (!workspace_index_at(workspace, folder))
        g_ptr_array_add(workspace->indexes,
                        index_open(folder, workspace->program, workspace->waiter));
    return workspace_index_at(workspace, folder);
}

/* The last resort is the index that any other command would use. */
static struct index *index_here(struct workspace *workspace)
{
    g_autofree char *here = g_get_current_dir();
    return index_for(workspace, here);
}

bool workspace_find_indexes(struct workspace *workspace)
{
    guint count = workspace->indexes->len;
    for (guint i = count; i-- > 0;) {
        const struct index *index = workspace->indexes->pdata[i];
        if (!g_file_test(index->session->index, G_FILE_TEST_IS_DIR))
            g_ptr_array_remove_index(workspace->indexes, i);
    }
    bool lost = workspace->indexes->len < count;
    EACH_POINTER(const char, root, workspace->roots)
        index_for(workspace, root);
    EACH_POINTER(struct document, document, workspace->documents) {
        document->index = lost ? NULL : document->index;
        if (!document->index)
            index_for(workspace, document->path);
    }
    if (!workspace->indexes->len)
        index_here(workspace);
    return lost;
}

static char *path_of_uri(const char *uri)
{
    g_autofree char *path = g_filename_from_uri(uri, NULL, NULL);
    return path ? path_resolve(NULL, path) : NULL;
}

/* The editor would take another spelling of a folder, without its links, for another folder. */
char *workspace_uri(const struct workspace *workspace, const char *path)
{
    const struct document *open = workspace_opened_file(workspace, path);
    if (open)
        return g_strdup(open->uri);
    EACH_POINTER(const char, root, workspace->roots) {
        g_autofree char *resolved = path_resolve(NULL, root);
        if (!path_is_within(path, resolved))
            continue;
        g_autofree char *spelled = g_build_filename(root, path + strlen(resolved), NULL);
        return g_filename_to_uri(spelled, NULL, NULL);
    }
    return g_filename_to_uri(path, NULL, NULL);
}

struct document *workspace_opened_file(const struct workspace *workspace, const char *path)
{
    EACH_POINTER(struct document, document, workspace->documents)
        if (path && g_strcmp0(document->path, path) == 0)
            return document;
    return NULL;
}

struct document *workspace_opened(const struct workspace *workspace, const char *uri)
{
    EACH_POINTER(struct document, document, workspace->documents)
        if (strcmp(document->uri, uri) == 0)
            return document;
    g_autofree char *path = path_of_uri(uri);
    return workspace_opened_file(workspace, path);
}

void workspace_close(struct workspace *workspace, const char *uri)
{
    g_ptr_array_remove(workspace->documents, workspace_opened(workspace, uri));
}

static void attach(struct workspace *workspace, struct document *document)
{
    struct index *index = index_for(workspace, document->path);
    EACH_POINTER(const char, root, workspace->roots)
        index = index ? index : index_for(workspace, root);
    document_attach(document, index ? index : index_here(workspace));
}

void workspace_open(struct workspace *workspace, const char *uri, const char *content)
{
    g_autofree char *path = path_of_uri(uri);
    struct document *document = document_new(uri, path, content);
    workspace_close(workspace, uri);
    g_ptr_array_add(workspace->documents, document);
    attach(workspace, document);
}

struct document *workspace_document(struct workspace *workspace, const char *uri)
{
    struct document *document = workspace_opened(workspace, uri);
    g_autofree char *path = document ? NULL : path_of_uri(uri);
    document = document ? document_ref(document) : document_new(uri, path, NULL);
    attach(workspace, document);
    return document;
}

struct document *workspace_file(struct workspace *workspace, struct index *index, const char *path)
{
    struct document *document = workspace_opened_file(workspace, path);
    g_autofree char *uri = document ? NULL : workspace_uri(workspace, path);
    document = document ? document_ref(document) : document_new(uri, path, NULL);
    document_attach(document, index);
    return document;
}
