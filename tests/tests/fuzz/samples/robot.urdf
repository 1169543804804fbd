<!-- Meshes, visuals, extensions, links to repair, and the rarer joints. -->
<robot name="odd">
  <material name="red"><color rgba="1 0 0 1"/></material>
  <link name="base">
    <visual><geometry><mesh filename="parts.obj"/></geometry><material name="red"/></visual>
    <collision><origin rpy="0.1 0.2 0.3"/><geometry><mesh filename="package://odd/parts.obj" scale="0.1 -0.1 0.1"/></geometry></collision>
    <contact><lateral_friction value="0.7"/><restitution value="0.2"/></contact>
  </link>
  <link name="slider">
    <inertial><origin xyz="0 0 0.1" rpy="1 0 0"/><mass value="2"/><inertia ixx="1" ixy="2" ixz="0" iyy="1" iyz="0" izz="1"/></inertial>
    <collision concave="yes"><geometry><mesh filename="parts.obj" scale="2"/></geometry></collision>
  </link>
  <link name="ball">
    <inertial><mass value="1"/></inertial>
    <visual><geometry><sphere radius="0.2"/></geometry><material name="own"><color rgba="0 1 0 0.5"/></material></visual>
    <collision name="skin"><geometry><capsule radius="0.1" length="0.3"/></geometry></collision>
  </link>
  <link name="tag"><inertial><mass value="0.1"/><inertia ixx="0.1" iyy="0.1" izz="0.5"/></inertial></link>
  <link name="loose"/>
  <joint name="table" type="planar"><parent link="base"/><child link="slider"/><axis xyz="0 1 1"/><dynamics damping="1"/></joint>
  <joint name="socket" type="spherical"><parent link="slider"/><child link="ball"/><origin xyz="0 0 1"/></joint>
  <joint name="glue" type="fixed"><parent link="ball"/><child link="tag"/><origin xyz="0.2 0 0" rpy="0 1 0"/></joint>
  <joint name="free" type="floating"><parent link="base"/><child link="loose"/><origin xyz="3 0 0"/></joint>
  <gazebo reference="ball"><mu1>0.2</mu1><mu2>0.3</mu2></gazebo>
  <gazebo><static>false</static><plugin filename="wind.so"/></gazebo>
</robot>
