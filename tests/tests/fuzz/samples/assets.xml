<!-- Meshes and height fields from every kind of file. -->
<mujoco>
  <compiler meshdir="." angle="radian" inertiafromgeom="auto"/>
  <asset>
    <mesh name="stl" file="wedge.stl" scale=".1 -.1 .1"/>
    <mesh name="msh" file="wedge.msh" inertia="exact" refpos="0 .1 0"/>
    <hfield name="image" file="map.png" size="3 2 .5 1"/>
    <hfield name="binary" file="map.bin" size="1 1 .2 1"/>
    <hfield name="inline" nrow="2" ncol="3" elevation="0 1 0 2 0 1" size="1 2 1 1"/>
    <material name="red" rgba="1 0 0 1"/>
  </asset>
  <worldbody>
    <geom type="hfield" hfield="image" material="red"/>
    <geom type="hfield" hfield="binary" pos="5 0 0" rgba="0 1 0 .5"/>
    <geom type="hfield" hfield="inline" pos="9 0 0" group="3"/>
    <body name="rock"><freejoint/><geom type="mesh" mesh="stl" margin=".01"/><include file="included.xml"/></body>
  </worldbody>
</mujoco>
