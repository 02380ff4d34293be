"""The add-on's tests. test_blender.py runs this file in each Blender."""

import os
import sys
import unittest
from pathlib import Path

import bpy
import numpy as np
import tomllib
from mathutils import Euler, Matrix, Vector
from numpy.testing import assert_allclose

sys.path.insert(0, os.path.dirname(__file__))
from blender_support import install, only_object
from egg import DEPTH, dented_egg

addon = install()
e3sym, ops = addon.e3sym, bpy.ops.e3sym

POINTS, FACES, DENT = dented_egg()
PLACE = e3sym.rotation([1, 2, 3], [4, 0, 1], 0.7)
WORLD = e3sym.transform(POINTS, PLACE).points


def active():
    return bpy.context.view_layer.objects.active


def world_points(obj, mesh=None):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world @ vertex.co for vertex in (mesh or obj.data).vertices])


def make_egg(scale=(1, 2, 0.5), size=1.0):
    """Its own vertices have no mirror: only the object's uneven scale gives it two."""
    matrix = Matrix.LocRotScale((1, 2, 3), Euler((0.3, 0.9, 2)), scale)
    obj = only_object(e3sym.transform(WORLD * size, np.linalg.inv(matrix)).points, FACES)
    obj.matrix_world = matrix
    return obj


def choose_mirror(axis):
    """Chooses the row of the egg's mirror across that axis of its own."""
    ops.detect()
    obj = active()
    for index in (1, 2):
        corners = np.reshape(obj.e3sym.rows[index]["corners"], (-1, 3))
        drawn = e3sym.transform(corners, np.linalg.inv(PLACE) @ obj.matrix_world).points
        if np.abs(drawn[:, axis]).max() < 1e-3:
            obj.e3sym.chosen = index
            return
    raise AssertionError("no plane is drawn there")


def edit(obj, vertices):
    """Enters Edit Mode with just these selected."""
    bpy.ops.object.mode_set(mode="OBJECT")
    addon.mesh_arrays.select_vertices(obj.data, np.isin(range(len(obj.data.vertices)), vertices))
    bpy.ops.object.mode_set(mode="EDIT")


def largest_deviation(points, faces=FACES):
    return e3sym.deviation((points, faces)).largest


class Tools(unittest.TestCase):
    def test_versions_agree(self):
        manifest = tomllib.loads(
            Path(addon.__file__).with_name("blender_manifest.toml").read_text()
        )
        self.assertEqual(manifest["version"], e3sym.__version__)
        if hasattr(addon, "bl_info"):
            self.assertEqual(".".join(map(str, addon.bl_info["version"])), e3sym.__version__)

    def test_detect_respects_the_transform(self):
        obj = make_egg()
        choose_mirror(0)
        choose_mirror(1)
        names = [row.name for row in obj.e3sym.rows][:4]
        self.assertEqual(
            names, ["C1; C2v but for 1 feature", "Mirror 1", "Mirror 2", "2-fold axis"]
        )
        ball = np.reshape(obj.e3sym.rows["Feature 1"]["corners"], (-1, 3)).mean(axis=0)
        assert_allclose(obj.matrix_world @ Vector(ball), WORLD[DENT], atol=0.05)
        obj.scale, obj.e3sym.chosen = (1, 1, 1), 0
        ops.detect()
        self.assertNotIn("C2v", obj.e3sym.rows[0].name)

    def assert_aligned(self, obj):
        shape = (world_points(obj), FACES)
        for normal in ([1, 0, 0], [0, 1, 0]):
            self.assertLess(e3sym.check(shape, e3sym.mirror(normal)).rms, 1e-3)
        assert_allclose(sorted(np.ptp(shape[0], axis=0)), sorted(np.ptp(POINTS, axis=0)), atol=1e-3)

    def test_align(self):
        for scale in ((1, 2, 0.5), (-1, 2, 0.5)):
            obj = make_egg(scale)
            ops.align(ground=True)
            self.assert_aligned(obj)
            self.assertAlmostEqual(world_points(obj)[:, 2].min(), 0, 4)

    def test_align_under_a_stretched_parent(self):
        obj = make_egg()
        parent = bpy.data.objects.new("parent", None)
        bpy.context.scene.collection.objects.link(parent)
        parent.scale = (3, 1, 0.4)
        obj.parent, obj.matrix_parent_inverse = parent, parent.matrix_basis.inverted()
        ops.align()
        self.assert_aligned(obj)

    def test_align_nearest(self):
        obj = only_object(POINTS, FACES)
        obj.rotation_euler = (0.05, 1.5, 0.1)
        ops.align(nearest=True)
        assert_allclose(np.ptp(world_points(obj), axis=0), np.ptp(POINTS, axis=0)[::-1], atol=1e-3)

    def test_align_names_the_constraint_that_defeats_it(self):
        obj = make_egg()
        limit = obj.constraints.new("LIMIT_LOCATION")
        limit.name, limit.use_min_x, limit.min_x = "Rail", True, 50
        before = obj.matrix_basis.copy()
        self.assertRaisesRegex(RuntimeError, 'constraint "Rail"', ops.align)
        assert_allclose(obj.matrix_basis, before, atol=1e-5)
        limit.min_x = -50
        ops.align()
        self.assert_aligned(obj)

    def test_a_mirror_modifiers_other_half_counts(self):
        points = dented_egg(depth=0)[0]
        for bisect in (False, True):
            half = FACES[(points[FACES, 0] > -1e-6).all(axis=1)]
            obj = only_object(*((POINTS, FACES) if bisect else (points, half)))
            obj.rotation_euler = (0.3, 0.9, 2)
            modifier = obj.modifiers.new("Mirror", "MIRROR")
            modifier.use_bisect_axis[0] = modifier.use_bisect_flip_axis[0] = bisect
            ops.detect()
            self.assertEqual(obj.e3sym.rows[0].name, "Whole group: C2v")
            for tool in (ops.paint, ops.select, ops.symmetrize, ops.align):
                self.assertEqual(tool(), {"FINISHED"})
            self.assertAlmostEqual(obj.matrix_world.to_3x3()[2][2] ** 2, 1, 4)

    def test_edit_mode_moves_only_the_selection(self):
        for chosen, left in (([DENT], 0), ([0, 1], DEPTH)):
            obj = make_egg()
            before = world_points(obj)
            edit(obj, chosen)
            ops.symmetrize()
            bpy.ops.object.mode_set(mode="OBJECT")
            after = world_points(obj)
            self.assertLessEqual(set(np.flatnonzero((after != before).any(axis=1))), set(chosen))
            self.assertAlmostEqual(largest_deviation(after), left, delta=DEPTH / 10)

    def test_edit_mode_detects_in_the_selection(self):
        gear = e3sym.sample("C5")
        points = np.concatenate([POINTS, gear.points + np.array([3, 1, 2])])
        obj = only_object(points, np.concatenate([FACES, gear.faces + len(POINTS)]))
        edit(obj, range(len(POINTS), len(points)))
        ops.detect()
        self.assertEqual(obj.e3sym.rows[0].name, "Whole group: C5")
        edit(obj, range(len(POINTS)))
        ops.detect()
        ops.select(threshold=0.5)
        bpy.ops.object.mode_set(mode="OBJECT")
        self.assertEqual([v.index for v in obj.data.vertices if v.select], [DENT])
        of_the_egg = obj.e3sym.rows[0].name
        ops.detect()
        self.assertNotEqual(obj.e3sym.rows[0].name, of_the_egg)

    def test_symmetrize_keeps_quads_and_uvs(self):
        only_object([], [])
        bpy.ops.mesh.primitive_monkey_add()
        mesh = active().data

        def state():
            uvs = [tuple(corner.uv) for corner in mesh.uv_layers[0].data]
            return [list(face.vertices) for face in mesh.polygons], uvs

        before = state()
        max(mesh.vertices, key=lambda vertex: vertex.co.x).co.z += 0.05
        ops.symmetrize()
        self.assertTrue(state() == before)
        points = world_points(active())
        gaps = np.linalg.norm(points[:, None] * [-1, 1, 1] - points, axis=2).min(axis=1)
        self.assertLess(gaps.max(), 2e-3)

    def test_a_patterns_faces_are_selected(self):
        only_object([], [])
        bpy.ops.mesh.primitive_cylinder_add(vertices=7)
        bpy.ops.object.mode_set(mode="EDIT")
        ops.pattern(number=9)
        bpy.ops.object.mode_set(mode="OBJECT")
        chosen = [len(face.vertices) for face in active().data.polygons if face.select]
        self.assertEqual(chosen, [4] * 7)

    def test_mirror_keeps_either_side(self):
        dents = []
        for flip in (False, True):
            obj = make_egg()
            choose_mirror(0)
            ops.mirror(flip=flip)
            mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
            points = e3sym.transform(world_points(obj, mesh), np.linalg.inv(PLACE)).points
            assert_allclose(np.ptp(points, axis=0), np.ptp(POINTS, axis=0), atol=1e-3)
            self.assertAlmostEqual(len(points) / len(POINTS), 1, delta=0.06)
            gaps = np.linalg.norm(np.abs(points) - np.abs(POINTS[DENT]), axis=1)
            dents.append(np.count_nonzero(gaps < 1e-3))
        self.assertEqual(sorted(dents), [0, 2])

    def test_symmetrize_keeps_faces_and_shape_keys(self):
        obj = make_egg()
        basis, smile = obj.shape_key_add(), obj.shape_key_add()
        smile.data[DENT].co.x += 1
        ops.symmetrize()
        points = e3sym.transform(world_points(obj), np.linalg.inv(PLACE)).points
        gaps = np.linalg.norm(np.abs(points) - np.abs(points[DENT]), axis=1)
        self.assertEqual(np.count_nonzero(gaps < DEPTH / 20), 4)
        self.assertEqual([list(face.vertices) for face in obj.data.polygons], FACES.tolist())
        assert_allclose(basis.data[DENT].co, obj.data.vertices[DENT].co, atol=1e-5)
        assert_allclose(smile.data[DENT].co - basis.data[DENT].co, [1, 0, 0], atol=1e-5)

    def test_paint(self):
        mesh = make_egg().data
        ops.paint()
        ops.paint()
        self.assertEqual(mesh.color_attributes.keys(), ["deviation color"])
        depth = mesh.attributes["deviation"].data[DENT].value
        self.assertAlmostEqual(depth, -DEPTH, delta=DEPTH / 10)
        red, _, blue, _ = mesh.color_attributes.active_color.data[DENT].color
        self.assertGreater(blue, 2 * red)

    def test_select_in_both_modes(self):
        for mode in ("OBJECT", "EDIT"):
            obj = make_egg()
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.mesh.select_all(action="SELECT")
            bpy.ops.object.mode_set(mode=mode)
            ops.select(threshold=0.5)
            self.assertEqual(obj.mode, mode)
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.object.mode_set(mode="OBJECT")
            self.assertEqual([v.index for v in obj.data.vertices if v.select], [DENT])
        obj.data.vertices[DENT].hide = True
        ops.select(threshold=0.5)
        self.assertFalse(obj.data.vertices[DENT].select)

    def test_each_tool_is_one_undo_step(self):
        def state():
            obj = active()
            names = obj.data.attributes.keys(), obj.modifiers.keys(), bpy.data.objects.keys()
            chosen = [vertex.select for vertex in obj.data.vertices]
            return world_points(obj).round(4).tolist(), names, chosen, len(obj.e3sym.rows)

        for tool in (ops.detect, ops.align, ops.mirror, ops.symmetrize, ops.paint, ops.select):
            make_egg()
            before = state()
            bpy.ops.ed.undo_push()
            tool("EXEC_DEFAULT", True)
            after = state()
            self.assertTrue(after != before)
            bpy.ops.ed.undo()
            self.assertTrue(state() == before, tool)
            bpy.ops.ed.redo()
            self.assertTrue(state() == after, tool)

    def test_failures_are_messages(self):
        only_object([], [])
        self.assertRaisesRegex(RuntimeError, "Error: shape: ", ops.detect)
        make_egg().scale.x = 0
        self.assertRaisesRegex(RuntimeError, "scale is 0", ops.align)
        propeller = e3sym.sample("C5")
        obj = only_object(propeller.points, propeller.faces)
        ops.detect()
        obj.e3sym.chosen = obj.e3sym.rows.keys().index("5-fold axis")
        self.assertRaisesRegex(RuntimeError, "choose a mirror", ops.mirror)
        obj.scale.x = 2
        self.assertRaisesRegex(RuntimeError, "is gone", ops.symmetrize)

    def test_it_can_be_disabled_and_enabled(self):
        addon.unregister()
        self.assertFalse(hasattr(bpy.types.Object, "e3sym"))
        addon.register()
        make_egg()
        self.assertEqual(ops.detect(), {"FINISHED"})


outcome = unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Tools))
print("passed" if outcome.wasSuccessful() else "failed", "in Blender", bpy.app.version_string)
