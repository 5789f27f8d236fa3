#include "store/shared.h"

#include "model/name.h"
#include "model/types.h"

static void insert_members(struct db *db, const struct pack *pack, const struct type_record *type)
{
    for (guint32 i = 0; i < type->member_count; i++) {
        const struct member_record *member =
            pack_record(pack, SHARED_MEMBERS, type->first_member + i);
        if (!member)
            return;
        db_run(db, "INSERT OR IGNORE INTO member VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               "liiitttttllli", type->id, i, member->kind, member->flags,
               pack_text(pack, member->name), pack_text(pack, member->type_before),
               pack_text(pack, member->type_after), pack_text(pack, member->resolved_type),
               pack_text(pack, member->value), member->target, member->bit_offset, member->bit_size,
               member->align);
    }
}

static void insert_type(struct db *db, const struct pack *pack, const struct type_record *type)
{
    const char *name = pack_text(pack, type->name);
    g_autofree char *last_name = name ? name_last_part(name) : NULL;
    db_run(db, "INSERT OR IGNORE INTO type VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "llllttiili",
           type->id, type->key, type->nameless, type->ir_name, name, last_name, type->kind,
           type->flags, type->bit_size, type->align);
    if (sqlite3_changes(db->sqlite) > 0)
        insert_members(db, pack, type);
}

void shared_insert(struct db *writer, GBytes *records)
{
    struct pack pack;
    pack_open(&pack, &shared_shape, records);
    EACH_PACKED(struct file_record, file, &pack, SHARED_FILES)
        db_run(writer, "INSERT OR IGNORE INTO file VALUES (?, ?)", "lt", file->id,
               pack_text(&pack, file->path));
    EACH_PACKED(struct type_record, type, &pack, SHARED_TYPES)
        insert_type(writer, &pack, type);
    EACH_PACKED(struct definition_record, definition, &pack, SHARED_DEFINITIONS)
        db_run(writer, "INSERT OR IGNORE INTO definition VALUES (?, ?, ?, ?)", "llll",
               definition->id, definition->type, definition->file, definition->line);
    EACH_PACKED(struct typedef_record, alias, &pack, SHARED_TYPEDEFS) {
        const char *name = pack_text(&pack, alias->name);
        g_autofree char *last_name = name ? name_last_part(name) : NULL;
        db_run(writer, "INSERT OR IGNORE INTO typedef VALUES (?, ?, ?, ?)", "lltt", alias->id,
               alias->target, name, last_name);
    }
    EACH_PACKED(struct ir_type_record, type, &pack, SHARED_IR_TYPES)
        db_run(writer, "INSERT OR IGNORE INTO ir_type VALUES (?, ?, ?, ?, ?)", "lttll", type->id,
               pack_text(&pack, type->name), pack_text(&pack, type->body), type->size, type->align);
    EACH_PACKED(struct sighting_record, sighting, &pack, SHARED_SIGHTINGS)
        db_run(writer, "INSERT OR IGNORE INTO sighting VALUES (?, ?, ?, ?)", "lllt", sighting->id,
               sighting->ir_type, sighting->source, pack_text(&pack, sighting->spelling));
}
