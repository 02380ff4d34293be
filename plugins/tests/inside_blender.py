"""The add-on's tests. test_blender.py runs this file in each Blender."""

import os
import sys
import unittest
from pathlib import Path

import bpy
import numpy as np
import tomllib
from mathutils import Euler, Matrix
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
        self.assertEqual(names, ["Whole group: C2v", "Mirror 1", "Mirror 2", "2-fold axis"])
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
        self.assertLess(largest_deviation(world_points(obj)), DEPTH / 20)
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
