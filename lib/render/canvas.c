/* Lines, text and colours for a drawing. The letters are strokes, so they suit any size. */
#include "render/canvas.h"

#include "e3sym.h"

#include <string.h>

static const double HIDDEN_OPACITY = 0.16;

void e3_canvas_line(const e3_canvas *canvas, vec3 from, vec3 to, double width, vec3 color) {
    double radius = width / 2;
    vec3 way = vec3_sub(to, from);
    double squared_length = way.x * way.x + way.y * way.y + 1e-12;
    e3_window window = e3_lens_window(&canvas->lens, from, to, radius);
    for (int y = window.top; y <= window.bottom; y++) {
        e3_window row = window;
        if (fabs(way.y) > 1) {
            double above = e3_clamp((y + 0.5 - radius - from.y) / way.y, 0, 1);
            double below = e3_clamp((y + 0.5 + radius - from.y) / way.y, 0, 1);
            row = e3_lens_window(&canvas->lens, vec3_step(from, above, way),
                                 vec3_step(from, below, way), radius);
        }
        for (int x = row.left; x <= row.right; x++) {
            vec3 offset = {x + 0.5 - from.x, y + 0.5 - from.y, 0};
            double share = e3_clamp(vec3_dot(offset, way) / squared_length, 0, 1);
            if (e3_square(offset.x - share * way.x) + e3_square(offset.y - share * way.y) >
                radius * radius)
                continue;
            ptrdiff_t pixel = (ptrdiff_t)y * canvas->lens.width + x;
            double depth = squared_length < 1 ? e3_max(from.z, to.z) : from.z + share * way.z;
            e3_canvas_blend(canvas, pixel, color,
                            depth + radius >= canvas->fragments[pixel].depth ? 1 : HIDDEN_OPACITY);
        }
    }
}

/* ---- Text, as strokes on a grid 8 high ---- */

enum {
    CAPITAL_HEIGHT = 8,
    CURVE_STEPS = 6
};

static const double LETTER_GAP = 1.7, STROKE_WIDTH = 1, IN_FRONT = 1e30;

/* A word is a stroke, and each pair of digits in it is a point. A point after a 'c' bends the
 * stroke, as the control of a quadratic curve; between two such points it passes halfway. Below
 * the baseline, '/' is -1 and '.' is -2. */
static const struct {
    char character;
    int width;
    const char *strokes;
} letters[] = {
    {'?', 4, "07c18c4846c4524 2423 2020"},
    {' ', 2, "00"},
    {'-', 3, "0333"},
    {'.', 0, "0000"},
    {';', 1, "1414 100/"},
    {'_', 5, "0/5/"},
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
    {'a', 5, "5650 55c46c0603c00c4051"},
    {'b', 5, "0800 05c16c5653c50c1001"},
    {'c', 4, "45c36c0603c00c3041"},
    {'d', 5, "5850 55c46c0603c00c4051"},
    {'e', 5, "0353c56c0603c00c4051"},
    {'f', 3, "1016c1838 0535"},
    {'g', 5, "5650c5.c1.0/ 55c46c0603c01c4152"},
    {'h', 5, "0800 04c16c565350"},
    {'i', 0, "0005 0808"},
    {'j', 2, "2520c2.0. 2828"},
    {'k', 4, "0800 4602 1340"},
    {'l', 0, "0800"},
    {'m', 8, "0600 04c16c464440 44c56c868480"},
    {'n', 5, "0600 04c16c565350"},
    {'o', 5, "03c06c5653c50c0003"},
    {'p', 5, "060. 05c16c5653c50c1001"},
    {'q', 5, "565. 55c46c0603c00c4051"},
    {'r', 3, "0600 04c1636"},
    {'s', 4, "45c36c06c04c42c40c1001"},
    {'t', 3, "1812c1030 0636"},
    {'u', 5, "5650 52c40c000306"},
    {'v', 6, "063066"},
    {'w', 8, "0620456086"},
    {'x', 5, "0650 5600"},
    {'y', 6, "0630 662. 2.1."},
    {'z', 5, "06560050"},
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

/* A capital that is not among them is drawn small, and any other character as the first. */
static size_t letter_of(char character) {
    if (character >= 'A' && character <= 'Z' && !strchr("CDIKOST", character))
        character = (char)(character - 'A' + 'a');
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

/* ---- A diverging ramp, whose ends stay apart for the common kinds of colour blindness ---- */

enum {
    STOPS = 5,
    UNKNOWN_GREY = 96
};

static const uint8_t stops[STOPS][3] = {
    {30, 70, 170}, {110, 165, 225}, {225, 225, 225}, {240, 150, 110}, {180, 25, 35}};

void e3sym_color_ramp(const double *values, size_t count, double limit, uint8_t *colors) {
    for (size_t i = 0; values && colors && i < count; i++, colors += 3) {
        if (isnan(values[i])) {
            memset(colors, UNKNOWN_GREY, 3);
            continue;
        }
        double share = limit > 0 ? e3_clamp(values[i] / limit, -1, 1) : 0;
        double place = (share + 1) / 2 * (STOPS - 1);
        int below = e3_min_int((int)place, STOPS - 2);
        for (int channel = 0; channel < 3; channel++) {
            int from = stops[below][channel], to = stops[below + 1][channel];
            colors[channel] = (uint8_t)(from + (place - below) * (to - from) + 0.5);
        }
    }
}
