-- The index. `PRAGMA user_version` holds the format version; docs/schema.md explains the design.
-- Tables are private to one format version. Ids are 64-bit content hashes (model/base/id.h), and the
-- numbers in `kind` and `flags` are the enums of model/.

CREATE TABLE module (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    path         TEXT NOT NULL UNIQUE,
    position     INTEGER NOT NULL, -- in link order
    stamp        INTEGER NOT NULL, -- a hash of the file's size and times; 0 when it proves nothing
    content      TEXT NOT NULL,    -- names the kept bitcode
    bitcode_size INTEGER NOT NULL,
    kept_size    INTEGER NOT NULL DEFAULT 0, -- of the compressed file; 0 for an older format's, which is plain
    source       TEXT,
    producer     TEXT,
    triple       TEXT,
    data_layout  TEXT,
    language     TEXT,
    debug_info   INTEGER NOT NULL,
    precision    INTEGER NOT NULL,
    outdated     TEXT,             -- why it still has the facts of an older format, or NULL
    code_hash    INTEGER NOT NULL DEFAULT 0 -- of the facts that a program is made from
);
CREATE INDEX module_by_position ON module (position);
CREATE INDEX module_by_content ON module (content);
CREATE INDEX module_by_triple ON module (triple);
CREATE INDEX module_by_precision ON module (precision);
CREATE INDEX module_outdated ON module (position) WHERE outdated IS NOT NULL;

-- Per-module facts number in the millions, so each kind (model/module.h) is one pack.
-- Those of a module that typelink has compiled are compressed (common/compress.h).
CREATE TABLE fact (
    id    INTEGER PRIMARY KEY, -- 64 times its module's, plus its kind, which spares an index
    bytes BLOB NOT NULL
);

-- Which modules hold an item or mention a subject. The rowid is the module.
CREATE VIRTUAL TABLE posting USING fts5 (
    tokens, content = '', detail = none, columnsize = 0, tokenize = ascii
);

CREATE TABLE program (
    id    INTEGER PRIMARY KEY,
    name  TEXT NOT NULL UNIQUE,
    alias TEXT -- if a link named it: the shortest name that was free then, which still finds it
);

CREATE TABLE program_module (
    program  INTEGER NOT NULL REFERENCES program ON DELETE CASCADE,
    module   INTEGER NOT NULL REFERENCES module ON DELETE CASCADE,
    position INTEGER NOT NULL,
    PRIMARY KEY (program, module)
) WITHOUT ROWID;
CREATE INDEX program_module_by_module ON program_module (module);
CREATE INDEX program_module_by_position ON program_module (program, position);

-- The file that a program's link command made, and its inputs that had no bitcode.
CREATE TABLE program_output (
    program INTEGER PRIMARY KEY REFERENCES program ON DELETE CASCADE,
    path    TEXT NOT NULL
);
CREATE INDEX program_output_by_path ON program_output (path);

CREATE TABLE program_missing (
    program  INTEGER NOT NULL REFERENCES program ON DELETE CASCADE,
    position INTEGER NOT NULL,
    path     TEXT NOT NULL,
    is_gap   INTEGER NOT NULL DEFAULT 0, -- it is C or C++ of this build, so the index should have it
    place    INTEGER,                    -- the position in program_module that it had, or would have
    PRIMARY KEY (program, position)
) WITHOUT ROWID;
CREATE INDEX program_missing_by_path ON program_missing (path);
CREATE INDEX program_missing_by_place ON program_missing (program, place);

-- The rest of what that command said (common/link_options.h).
CREATE TABLE program_option (
    program  INTEGER NOT NULL REFERENCES program ON DELETE CASCADE,
    name     TEXT NOT NULL,
    position INTEGER NOT NULL,
    value    TEXT NOT NULL,
    PRIMARY KEY (program, name, position)
) WITHOUT ROWID;

-- Why a module may not be what the real compiler made (store/doubt.h).
CREATE TABLE doubt (
    module  INTEGER NOT NULL REFERENCES module ON DELETE CASCADE,
    kind    INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (module, kind)
) WITHOUT ROWID;

-- How typelink compiled a module itself (toolchain/recipe.h). The lists are GVariants, and those of
-- files are compressed.
CREATE TABLE recipe (
    module       INTEGER PRIMARY KEY REFERENCES module ON DELETE CASCADE,
    source       TEXT NOT NULL,
    directory    TEXT NOT NULL,
    arguments    BLOB NOT NULL,
    dependencies BLOB NOT NULL,
    absent       BLOB NOT NULL DEFAULT x'',
    disguise     BLOB NOT NULL DEFAULT x'',
    driver       BLOB NOT NULL DEFAULT x'',
    operands     BLOB NOT NULL DEFAULT x'',
    plan         INTEGER NOT NULL DEFAULT 0,
    undisguised  INTEGER NOT NULL DEFAULT 0, -- clang has taken its own branches of the source
    seal         INTEGER NOT NULL DEFAULT 0 -- see daemon/ingest/trust.h
);
CREATE INDEX recipe_by_source ON recipe (source);
CREATE INDEX recipe_undisguised ON recipe (source) WHERE undisguised;

-- The file that a module stands for, as it was when the module was made (store/product.h).
CREATE TABLE product (
    module   INTEGER PRIMARY KEY REFERENCES module ON DELETE CASCADE,
    modified INTEGER NOT NULL,
    born     INTEGER NOT NULL,
    code     INTEGER NOT NULL
);

-- The same for the output of a recorded link.
CREATE TABLE link_product (
    program  INTEGER PRIMARY KEY REFERENCES program_output ON DELETE CASCADE,
    modified INTEGER NOT NULL,
    born     INTEGER NOT NULL,
    code     INTEGER NOT NULL,
    build_id INTEGER NOT NULL,
    units    INTEGER NOT NULL,
    modules  INTEGER NOT NULL -- a hash of the contents of the program's modules
);

-- What an `add` has begun and not ended (store/pending.h).
CREATE TABLE pending (path TEXT PRIMARY KEY) WITHOUT ROWID;

-- Where the index was when it was filled. It has at most one row.
CREATE TABLE home (
    id   INTEGER PRIMARY KEY,
    path TEXT NOT NULL
);

-- The modules in each object that a build made: one, or after a partial link several.
CREATE TABLE object (
    path   TEXT NOT NULL,
    digest INTEGER NOT NULL, -- of its bytes, by which it is known once renamed or archived
    module INTEGER REFERENCES module ON DELETE CASCADE -- NULL for a part without bitcode
);
CREATE INDEX object_by_path ON object (path);
CREATE INDEX object_by_digest ON object (digest);
CREATE INDEX object_by_module ON object (module);

-- The modules that came from an archive or a compilation database. A row outlives a module that
-- the user removes, so that `refresh` does not bring it back.
CREATE TABLE container_member (
    container TEXT NOT NULL,
    path      TEXT NOT NULL,
    PRIMARY KEY (container, path)
) WITHOUT ROWID;
CREATE INDEX container_member_by_path ON container_member (path);

-- The parts of a native file or an archive that the index cannot have, such as a unit without debug info.
CREATE TABLE container_gap (
    container  TEXT NOT NULL,
    path       TEXT NOT NULL,
    message    TEXT NOT NULL,
    is_excused INTEGER NOT NULL DEFAULT 0, -- the user does without it
    PRIMARY KEY (container, path)
) WITHOUT ROWID;

-- The compilation databases whose commands the user has allowed to run (daemon/ingest/trust.h).
CREATE TABLE container_seal (
    container TEXT PRIMARY KEY,
    seal      INTEGER NOT NULL
) WITHOUT ROWID;

-- The records that modules share (model/types.h).
CREATE TABLE file (
    id   INTEGER PRIMARY KEY,
    path TEXT NOT NULL
);

CREATE TABLE type (
    id        INTEGER PRIMARY KEY,
    key       INTEGER NOT NULL,
    nameless  INTEGER NOT NULL,
    ir_name   INTEGER NOT NULL,
    name      TEXT,
    last_name TEXT, -- the last part of the name, without template arguments
    kind      INTEGER NOT NULL,
    flags     INTEGER NOT NULL,
    bit_size  INTEGER NOT NULL,
    align     INTEGER NOT NULL
);
CREATE INDEX type_by_key ON type (key);
CREATE INDEX type_by_nameless ON type (nameless) WHERE nameless != 0;
CREATE INDEX type_by_ir_name ON type (ir_name);
CREATE INDEX type_by_last_name ON type (last_name);

CREATE TABLE member (
    type          INTEGER NOT NULL,
    position      INTEGER NOT NULL,
    kind          INTEGER NOT NULL,
    flags         INTEGER NOT NULL,
    name          TEXT,
    node          INTEGER NOT NULL, -- in type_nodes
    value         TEXT,
    target        INTEGER NOT NULL,
    bit_offset    INTEGER NOT NULL,
    bit_size      INTEGER NOT NULL,
    align         INTEGER NOT NULL,
    PRIMARY KEY (type, position)
) WITHOUT ROWID;
CREATE INDEX member_by_target ON member (target, flags) WHERE target != 0;

-- The types of a type's members, as nodes of the graph (model/graph/packed.h).
CREATE TABLE type_nodes (
    type  INTEGER PRIMARY KEY,
    bytes BLOB NOT NULL
);

-- The types that an upgrade carried over without a scan. The next scan that meets one replaces it.
CREATE TABLE outdated_type (id INTEGER PRIMARY KEY);

CREATE TABLE definition (
    id   INTEGER PRIMARY KEY,
    type INTEGER NOT NULL,
    file INTEGER NOT NULL,
    line INTEGER NOT NULL,
    member_lines TEXT
);
CREATE INDEX definition_by_type ON definition (type, file, line);
CREATE INDEX definition_by_line ON definition (line);

CREATE TABLE typedef (
    id        INTEGER PRIMARY KEY,
    target    INTEGER NOT NULL,
    name      TEXT NOT NULL,
    last_name TEXT NOT NULL
);
CREATE INDEX typedef_by_target ON typedef (target);
CREATE INDEX typedef_by_last_name ON typedef (last_name);

CREATE TABLE ir_type (
    id    INTEGER PRIMARY KEY,
    name  TEXT,
    body  TEXT,
    size  INTEGER NOT NULL,
    align INTEGER NOT NULL
);

CREATE TABLE sighting (
    id       INTEGER PRIMARY KEY,
    ir_type  INTEGER NOT NULL,
    source   INTEGER NOT NULL,
    spelling TEXT
);
CREATE INDEX sighting_by_ir_type ON sighting (ir_type);
CREATE INDEX sighting_by_source ON sighting (source) WHERE source != 0;

-- What a replaced or removed module held, until a sweep finds whether another still does.
CREATE TABLE released_item    (id INTEGER PRIMARY KEY);
CREATE TABLE released_content (content TEXT PRIMARY KEY) WITHOUT ROWID;

-- What the machine code of an object or a linked file says (model/machine.h). An object that has
-- neither a module nor a program was assembled.
CREATE TABLE machine (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    path    TEXT NOT NULL UNIQUE,
    origin  INTEGER NOT NULL,
    module  INTEGER REFERENCES module ON DELETE CASCADE,
    program INTEGER REFERENCES program_output ON DELETE CASCADE,
    source  TEXT, -- of an assembled object
    basis   TEXT, -- the content of its module when it was read
    bytes   BLOB NOT NULL -- compressed, but for a native module's
);
CREATE INDEX machine_by_module ON machine (module);
CREATE INDEX machine_by_program ON machine (program);
