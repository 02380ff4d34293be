"""For scripts that run inside Blender: installs the zip as a user would, and makes objects."""

import importlib
import os

import bpy
import numpy as np


def install():
    """Returns the add-on's module."""
    path = os.environ["E3SYM_ADDON"]
    if bpy.app.version >= (4, 2):
        bpy.ops.extensions.package_install_files(
            filepath=path, repo="user_default", enable_on_install=True
        )
        return importlib.import_module("bl_ext.user_default.e3sym_blender")
    bpy.ops.preferences.addon_install(filepath=path)
    bpy.ops.preferences.addon_enable(module="e3sym_blender")
    return importlib.import_module("e3sym_blender")


def only_object(points, faces):
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    mesh = bpy.data.meshes.new("shape")
    mesh.from_pydata(np.asarray(points).tolist(), [], np.asarray(faces).tolist())
    obj = bpy.data.objects.new("shape", mesh)
    bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    return obj
