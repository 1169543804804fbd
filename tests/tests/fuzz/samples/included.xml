<mujocoinclude>
  <body name="chip" pos="0 0 1">
    <joint type="slide" axis="0 0 1" range="-1 1"/>
    <geom type="mesh" mesh="msh" density="300"/>
    <geom type="capsule" mesh="msh" contype="0" conaffinity="0"/>
  </body>
</mujocoinclude>
