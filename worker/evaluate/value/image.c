#include "worker/evaluate/value/image.h"

#include <sys/mman.h>

#include "common/limits.h"

const char part_of_address[] = "it depends on the bits of an address";
static const char packed_vector[] = "it depends on a vector whose elements are not whole bytes";

static size_t bytes_of(guint64 size)
{
    return sizeof(struct image) + size * sizeof(struct cell);
}

/* Fresh pages take no memory until they are written, and a large object is mostly zeros. */
static bool has_own_pages(guint64 size)
{
    return bytes_of(size) >= MEGABYTE;
}

struct image *image_new(const struct target_machine *target, guint64 size)
{
    if (size > LARGEST_IMAGE_MB * MEGABYTE)
        return NULL;
    struct image *image = has_own_pages(size) ? mmap(NULL, bytes_of(size), PROT_READ | PROT_WRITE,
                                                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                              : g_malloc0(bytes_of(size));
    if (image == MAP_FAILED)
        return NULL;
    image->target = target;
    image->size = size;
    return image;
}

void image_free(struct image *image)
{
    if (image && has_own_pages(image->size))
        munmap(image, bytes_of(image->size));
    else
        g_free(image);
}

bool image_holds(const struct image *image, guint64 offset, guint64 size)
{
    return image && offset <= image->size && size <= image->size - offset;
}

void image_fill(struct image *image, guint64 offset, guint64 size, struct cell cell)
{
    for (guint64 i = 0; i < size; i++)
        image->cells[offset + i] = cell;
}

void image_forget(struct image *image, guint64 offset, guint64 size, const char *blocker)
{
    image_fill(image, offset, size, (struct cell){.blocker = blocker, .kind = CELL_UNKNOWN});
}

static LLVMTypeRef integer_like(const struct target_machine *target, LLVMTypeRef type)
{
    return LLVMIntTypeInContext(target->context, LLVMSizeOfTypeInBits(target->layout, type));
}

static bool is_packed_vector(const struct target_machine *target, LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind &&
           LLVMSizeOfTypeInBits(target->layout, LLVMGetElementType(type)) !=
               8 * LLVMABISizeOfType(target->layout, LLVMGetElementType(type));
}

/* The C API hands out at most 64 bits of an integer at a time. */
static guint64 word_of(const struct target_machine *target, LLVMValueRef integer,
                       unsigned first_bit)
{
    LLVMTypeRef type = LLVMTypeOf(integer);
    if (LLVMGetIntTypeWidth(type) > 64)
        integer = LLVMConstTrunc(
            LLVMBuildLShr(target->folder, integer, LLVMConstInt(type, first_bit, false), ""),
            LLVMInt64TypeInContext(target->context));
    return LLVMConstIntGetZExtValue(integer);
}

static void write_scalar(struct image *image, guint64 offset, guint64 size, LLVMValueRef constant)
{
    const struct target_machine *target = image->target;
    if (LLVMIsAConstantFP(constant))
        constant = LLVMConstBitCast(constant, integer_like(target, LLVMTypeOf(constant)));
    struct address address;
    if (LLVMIsAConstantExpr(constant) && address_of(target, constant, &address) && !address.base)
        constant = address_constant(target, address, integer_like(target, LLVMTypeOf(constant)));
    bool numeric = LLVMIsAConstantInt(constant);
    guint64 word = 0;
    for (guint64 i = 0; i < size; i++) {
        word = numeric && i % 8 == 0 ? word_of(target, constant, i * 8) : word >> 8;
        if (numeric)
            image->cells[offset + (target->big_endian ? size - 1 - i : i)] =
                (struct cell){.byte = (guint8)word};
        else
            image->cells[offset + i] =
                (struct cell){.whole = constant, .kind = CELL_SYMBOLIC, .byte = i};
    }
}

void image_write(struct image *image, guint64 offset, LLVMValueRef constant)
{
    const struct target_machine *target = image->target;
    LLVMTypeRef type = LLVMTypeOf(constant);
    guint64 size = LLVMStoreSizeOfType(target->layout, type);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant)) {
        image_fill(image, offset, size, (struct cell){0});
    } else if (!type_is_aggregate(type)) {
        write_scalar(image, offset, size, constant);
    } else if (is_packed_vector(target, type) || LLVMIsAConstantExpr(constant)) {
        image_forget(image, offset, size, packed_vector);
    } else {
        for (guint64 i = 0, count = type_part_count(type); i < count; i++)
            image_write(image, offset + type_part_offset(target, type, i),
                        LLVMGetAggregateElement(constant, i));
    }
}

static const char *obstacle(const struct cell *cells, guint64 count)
{
    const char *found = NULL;
    for (guint64 i = 0; i < count; i++) {
        if (cells[i].kind == CELL_UNKNOWN)
            return cells[i].blocker;
        found = cells[i].kind == CELL_SYMBOLIC ? part_of_address : found;
    }
    return found;
}

struct known_value image_read_bits(const struct image *image, guint64 bit_offset, unsigned bit_size)
{
    const char *blocker =
        obstacle(image->cells + bit_offset / 8, (bit_offset % 8 + bit_size + 7) / 8);
    if (blocker)
        return BLOCKED(blocker);
    bool big_endian = image->target->big_endian;
    unsigned count = (bit_size + 63) / 64, step = (bit_offset | bit_size) % 8 ? 1 : 8;
    g_autofree uint64_t *words = g_new0(uint64_t, count);
    for (unsigned bit = 0; bit < bit_size; bit += step) {
        guint64 at = bit_offset + (big_endian ? bit_size - step - bit : bit);
        guint64 byte = image->cells[at / 8].byte;
        words[bit / 64] |= (step == 8 ? byte : byte >> (big_endian ? 7 - at % 8 : at % 8) & 1)
                           << bit % 64;
    }
    return KNOWN(LLVMConstIntOfArbitraryPrecision(
        LLVMIntTypeInContext(image->target->context, bit_size), count, words));
}

static struct known_value read_symbolic(const struct image *image, const struct cell *cells,
                                        LLVMTypeRef type)
{
    const struct target_machine *target = image->target;
    LLVMValueRef whole = cells->whole;
    guint64 size = LLVMStoreSizeOfType(target->layout, type);
    bool intact = size == LLVMStoreSizeOfType(target->layout, LLVMTypeOf(whole));
    for (guint64 i = 0; i < size; i++)
        intact &= cells[i].kind == CELL_SYMBOLIC && cells[i].whole == whole && cells[i].byte == i;
    struct address address;
    if (intact && LLVMTypeOf(whole) == type)
        return KNOWN(whole);
    if (intact && !type_is_real(type) && address_of(target, whole, &address))
        return KNOWN(address_constant(target, address, type));
    return BLOCKED(obstacle(cells, size));
}

static struct known_value read_aggregate(const struct image *image, guint64 offset,
                                         LLVMTypeRef type)
{
    if (is_packed_vector(image->target, type))
        return BLOCKED(packed_vector);
    guint64 count = type_part_count(type);
    g_autofree LLVMValueRef *parts = g_new(LLVMValueRef, count);
    for (guint64 i = 0; i < count; i++) {
        struct known_value part = image_read(
            image, offset + type_part_offset(image->target, type, i), type_part(type, i));
        if (!part.constant)
            return part;
        parts[i] = part.constant;
    }
    return KNOWN(constant_from_parts(type, parts));
}

struct known_value image_read(const struct image *image, guint64 offset, LLVMTypeRef type)
{
    const struct target_machine *target = image->target;
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (type_is_aggregate(type))
        return read_aggregate(image, offset, type);
    if (kind != LLVMIntegerTypeKind && kind != LLVMPointerTypeKind && !type_is_real(type))
        return BLOCKED("it depends on a value of a type that only the target knows");
    if (image->cells[offset].kind == CELL_SYMBOLIC)
        return read_symbolic(image, image->cells + offset, type);
    struct known_value bits =
        image_read_bits(image, offset * 8, LLVMStoreSizeOfType(target->layout, type) * 8);
    if (!bits.constant)
        return bits;
    return KNOWN(kind == LLVMPointerTypeKind ? LLVMConstIntToPtr(bits.constant, type)
                                             : LLVMConstTruncOrBitCast(bits.constant, type));
}
