/* The few characters of a group's name, as strokes on a grid 8 high. */
#include "render/canvas.h"

enum {
    CAPITAL_HEIGHT = 8,
    CURVE_STEPS = 6
};

static const double LETTER_GAP = 1.7, STROKE_WIDTH = 1, IN_FRONT = 1e30;

/* A word is a stroke, and each pair of digits in it is a point. A point after a 'c' bends the
 * stroke, as the control of a quadratic curve; between two such points it passes halfway. */
static const struct {
    char character;
    int width;
    const char *strokes;
} letters[] = {
    {'0', 5, "04c08c5854c50c0004"},
    {'1', 3, "062820"},
    {'2', 5, "06c08c5856c55230050"},
    {'3', 5, "07c18c5856c5424 24c5452c50c1001"},
    {'4', 6, "40480262"},
    {'5', 5, "581804c25c5552c50c1001"},
    {'6', 5, "48c0803c00c5052c55c1503"},
    {'7', 5, "085820"},
    {'8', 5, "24c0506c08c5856c5524 34c0402c00c5052c5434"},
    {'9', 5, "10c5055c58c0806c03c4355"},
    {'C', 6, "67c5838c0804c0030c5061"},
    {'D', 6, "000828c6864c602000"},
    {'I', 2, "1018 0020 0828"},
    {'K', 6, "0008 6803 2560"},
    {'O', 7, "04c08c7874c70c0004"},
    {'S', 5, "57c48c0806c05c5352c50c1001"},
    {'T', 6, "0868 3830"},
    {'d', 5, "5850 55c46c0603c00c4051"},
    {'h', 5, "0800 04c16c565350"},
    {'i', 0, "0005 0808"},
    {'s', 4, "45c36c06c04c42c40c1001"},
    {'v', 6, "063066"},
    {'~', 8, "43c25c0503c01c2143c65c8583c81c6143"},
};

static vec3 grid_point(const char *digits) {
    return (vec3){digits[0] - '0', '0' - digits[1], 0};
}

typedef struct {
    const e3_canvas *canvas;
    vec3 origin, color;
    double unit;
} pen;

static void draw_curve(const pen *with, vec3 from, vec3 control, vec3 to) {
    vec3 last = from;
    for (int step = 1; step <= CURVE_STEPS; step++) {
        double t = (double)step / CURVE_STEPS;
        vec3 next = vec3_step(
            vec3_step(vec3_scale(from, (1 - t) * (1 - t)), 2 * t * (1 - t), control), t * t, to);
        e3_canvas_line(with->canvas, vec3_step(with->origin, with->unit, last),
                       vec3_step(with->origin, with->unit, next), STROKE_WIDTH * with->unit,
                       with->color);
        last = next;
    }
}

static void draw_strokes(const pen *with, const char *code) {
    vec3 at = grid_point(code);
    for (code += 2; *code;) {
        if (*code == ' ') {
            at = grid_point(code + 1);
            code += 3;
            continue;
        }
        bool bends = *code == 'c';
        vec3 control = grid_point(code + bends), to = control;
        code += 2 + bends;
        if (bends && *code == 'c') {
            to = vec3_scale(vec3_add(control, grid_point(code + 1)), 0.5);
        } else if (bends) {
            to = grid_point(code);
            code += 2;
        }
        draw_curve(with, at, control, to);
        at = to;
    }
}

/* A character that is not among them counts as the first. */
static size_t letter_of(char character) {
    size_t index = sizeof letters / sizeof *letters - 1;
    while (index && letters[index].character != character)
        index--;
    return index;
}

double e3_text_width(const char *text, double height) {
    double width = -LETTER_GAP;
    for (; *text; text++)
        width += letters[letter_of(*text)].width + LETTER_GAP;
    return width * height / CAPITAL_HEIGHT;
}

vec3 e3_canvas_text(const e3_canvas *canvas, const char *text, vec3 start, double height,
                    vec3 color) {
    pen with = {canvas, {start.x, start.y, IN_FRONT}, color, height / CAPITAL_HEIGHT};
    for (; *text; text++) {
        draw_strokes(&with, letters[letter_of(*text)].strokes);
        with.origin.x += (letters[letter_of(*text)].width + LETTER_GAP) * with.unit;
    }
    return with.origin;
}
