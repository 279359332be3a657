"""Surfaces at the photo's full resolution, under the light that Cycles traces at a lower one."""
