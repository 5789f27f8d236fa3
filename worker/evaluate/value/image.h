/* worker/evaluate/value/image.h: the bytes of one object.
 *
 * Unions, bit-fields and partly filled arrays give an initialiser an IR type that has little to do
 * with the source type, so values are flattened to bytes and then cut up by the debug info. */
#ifndef TL_WORKER_EVALUATE_VALUE_IMAGE_H
#define TL_WORKER_EVALUATE_VALUE_IMAGE_H
#include "worker/evaluate/value/constant.h"

enum { LARGEST_IMAGE_MB = 16 };

enum cell_kind { CELL_NUMBER, CELL_SYMBOLIC, CELL_UNKNOWN };

struct cell {
    union {
        LLVMValueRef whole;  /* CELL_SYMBOLIC: the constant that only the linker can work out */
        const char *blocker; /* CELL_UNKNOWN */
    };
    guint8 kind;
    guint8 byte; /* CELL_SYMBOLIC: which byte of `whole` */
};

typedef struct image {
    const struct target_machine *target;
    guint64 size;
    struct cell cells[];
} image;

/* The blocker of a read that meets only some bytes of an address. */
extern const char part_of_address[];

/* All zeros. NULL beyond LARGEST_IMAGE_MB. */
struct image *image_new(const struct target_machine *target, guint64 size);
void image_free(struct image *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(image, image_free)

/* `image` may be NULL. The functions below need a range that the image holds. */
bool image_holds(const struct image *image, guint64 offset, guint64 size);

void image_fill(struct image *image, guint64 offset, guint64 size, struct cell cell);
void image_forget(struct image *image, guint64 offset, guint64 size, const char *blocker);

/* Undefined bytes become zeros, as in an object file. */
void image_write(struct image *image, guint64 offset, LLVMValueRef constant);

struct known_value image_read(const struct image *image, guint64 offset, LLVMTypeRef type);

/* An integer of `bit_size` bits, counted as debug info counts them. */
struct known_value image_read_bits(const struct image *image, guint64 bit_offset,
                                   unsigned bit_size);
#endif
