#include "group/structure.h"

#define ROOT_HALF 0.70710678118654752440
#define ROOT_THIRD 0.57735026918962576451
#define GOLDEN 1.61803398874989484820
#define FIVEFOLD 0.52573111211913360603 /* 1 / |(0, 1, GOLDEN)| */

// clang-format off
#define CYCLE(x, y, z) {x, y, z}, {z, x, y}, {y, z, x}
#define DIAGONALS                                                                                  \
    {ROOT_THIRD, ROOT_THIRD, ROOT_THIRD}, CYCLE(-ROOT_THIRD, ROOT_THIRD, ROOT_THIRD)

static const vec3 tetrahedral_axes[] = {DIAGONALS, CYCLE(0, 0, 1)};
static const vec3 octahedral_axes[] = {
    CYCLE(0, 0, 1), DIAGONALS, CYCLE(0, ROOT_HALF, ROOT_HALF), CYCLE(0, -ROOT_HALF, ROOT_HALF)};
static const vec3 icosahedral_axes[] = {
    CYCLE(0, FIVEFOLD, FIVEFOLD * GOLDEN), CYCLE(0, -FIVEFOLD, FIVEFOLD * GOLDEN),
    DIAGONALS,
    CYCLE(0, ROOT_THIRD * GOLDEN, ROOT_THIRD / GOLDEN),
    CYCLE(0, -ROOT_THIRD * GOLDEN, ROOT_THIRD / GOLDEN),
    CYCLE(0, 0, 1),
    CYCLE(0.5, 0.5 / GOLDEN, 0.5 * GOLDEN), CYCLE(-0.5, 0.5 / GOLDEN, 0.5 * GOLDEN),
    CYCLE(0.5, -0.5 / GOLDEN, 0.5 * GOLDEN), CYCLE(-0.5, -0.5 / GOLDEN, 0.5 * GOLDEN)};
// clang-format on

/* A polyhedron's axes come in three runs: the highest fold, then three-fold, then two-fold. */
typedef struct {
    const vec3 *axes;
    int top_fold, threefold_start, twofold_start, count;
} polyhedron;

static const polyhedron *polyhedron_of(const e3_structure *structure) {
    static const polyhedron polyhedra[] = {{tetrahedral_axes, 3, 0, 4, 7},
                                           {octahedral_axes, 4, 3, 7, 13},
                                           {icosahedral_axes, 5, 6, 16, 31}};
    return &polyhedra[structure->rotations - E3_TETRAHEDRAL];
}

/* Of Cnh and S2n, and of Dnh and Dnd, one holds the inversion and the other doubles the fold. */
static e3_structure improper_axial(e3_rotations rotations, int order, bool centric) {
    return centric ? (e3_structure){rotations, order, true, 1, 1}
                   : (e3_structure){rotations, 2 * order, false, -1, 1};
}

e3_structure e3_structure_of(e3_family family, int order) {
    bool even = order % 2 == 0;
    switch (family) {
    case E3_CN:
        return (e3_structure){E3_CYCLIC, order, false, 1, 1};
    case E3_CNH:
    case E3_S2N:
        return improper_axial(E3_CYCLIC, order, even == (family == E3_CNH));
    case E3_CNV:
    case E3_DN:
        return (e3_structure){E3_DIHEDRAL, order, false, 1, family == E3_DN ? 1 : -1};
    case E3_DNH:
    case E3_DND:
        return improper_axial(E3_DIHEDRAL, order, even == (family == E3_DNH));
    case E3_T:
    case E3_TH:
        return (e3_structure){E3_TETRAHEDRAL, 0, family == E3_TH, 1, 1};
    case E3_TD:
    case E3_O:
    case E3_OH:
        return (e3_structure){E3_OCTAHEDRAL, 0, family == E3_OH, family == E3_TD ? -1 : 1, 1};
    case E3_I:
    case E3_IH:
        return (e3_structure){E3_ICOSAHEDRAL, 0, family == E3_IH, 1, 1};
    case E3_CINFV:
    case E3_DINFH:
        return (e3_structure){E3_DIHEDRAL, 0, family == E3_DINFH, 1, -1};
    default:
        return (e3_structure){E3_SPHERICAL, 0, true, 1, 1};
    }
}

int e3_structure_axis_count(const e3_structure *structure) {
    if (structure->rotations == E3_CYCLIC || structure->rotations == E3_SPHERICAL)
        return 1;
    if (structure->rotations == E3_DIHEDRAL)
        return 1 + e3_max_int(structure->fold, 1);
    return polyhedron_of(structure)->count;
}

e3_turn e3_structure_axis(const e3_structure *structure, int index) {
    if (structure->rotations > E3_DIHEDRAL && structure->rotations < E3_SPHERICAL) {
        const polyhedron *solid = polyhedron_of(structure);
        int fold = index < solid->threefold_start ? solid->top_fold
                   : index < solid->twofold_start ? 3
                                                  : 2;
        return (e3_turn){solid->axes[index], fold, fold == 3 ? 1 : structure->z_sign};
    }
    if (index == 0)
        return (e3_turn){{0, 0, 1}, structure->fold, structure->z_sign};
    if (index == 1)
        return (e3_turn){{1, 0, 0}, 2, structure->x_sign};
    double angle = E3_PI * (index - 1) / structure->fold;
    int sign = index % 2 ? structure->x_sign : structure->x_sign * structure->z_sign;
    return (e3_turn){{cos(angle), sin(angle), 0}, 2, sign};
}

/* The axis that generates the rotations together with the first one. */
static e3_turn second_generator(const e3_structure *structure) {
    if (structure->rotations == E3_SPHERICAL)
        return (e3_turn){{1, 0, 0}, 0, 1};
    if (structure->rotations == E3_DIHEDRAL)
        return e3_structure_axis(structure, 1);
    const polyhedron *solid = polyhedron_of(structure);
    bool tetrahedral = structure->rotations == E3_TETRAHEDRAL;
    return e3_structure_axis(structure,
                             tetrahedral ? solid->twofold_start : solid->threefold_start);
}

int e3_group_generators(const e3_group *group, e3_turn generators[E3_MAX_GENERATORS]) {
    e3_structure structure = e3_structure_of(group->family, group->order);
    int count = 0;
    if (e3_group_size(group) == 1)
        return 0;
    generators[count++] = e3_structure_axis(&structure, 0);
    if (structure.rotations != E3_CYCLIC)
        generators[count++] = second_generator(&structure);
    /* The negative of a turn of odd fold has the inversion among its powers. */
    if (structure.centric && generators[0].fold % 2)
        generators[0].sign = -1;
    else if (structure.centric)
        generators[count++] = (e3_turn){{0, 0, 1}, 1, -1};
    for (int i = 0; i < count; i++)
        generators[i].direction = mat3_apply_transposed(group->frame, generators[i].direction);
    return count;
}

mat3 e3_group_freedom(const e3_group *group) {
    vec3 z = group->frame.row[2];
    if (group->family == E3_CN && group->order == 1)
        return mat3_identity();
    if (group->family == E3_CNH && group->order == 1)
        return mat3_add_outer(mat3_identity(), vec3_scale(z, -1), z);
    bool polar = group->family == E3_CN || group->family == E3_CNV || group->family == E3_CINFV;
    return mat3_add_outer((mat3){0}, vec3_scale(z, polar), z);
}
