<?xml version="1.0"?>
<!-- A two-link arm with a gripper. Try: tumble run arm.urdf, then hold it up with a position drive. -->
<robot name="arm">
  <link name="world"/>
  <joint name="mount" type="fixed">
    <parent link="world"/>
    <child link="pedestal"/>
    <origin xyz="0 0 0.5"/>
  </joint>
  <link name="pedestal">
    <collision>
      <origin xyz="0 0 -0.25"/>
      <geometry><cylinder radius="0.05" length="0.5"/></geometry>
    </collision>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="pedestal"/>
    <child link="upper_arm"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.5" upper="1.2" effort="40" velocity="3"/>
    <dynamics damping="0.5" friction="0.1"/>
  </joint>
  <link name="upper_arm">
    <inertial>
      <origin xyz="0.15 0 0"/>
      <mass value="1.2"/>
      <inertia ixx="5e-4" ixy="0" ixz="0" iyy="0.009" iyz="0" izz="0.009"/>
    </inertial>
    <collision>
      <origin xyz="0.15 0 0"/>
      <geometry><box size="0.3 0.05 0.05"/></geometry>
    </collision>
  </link>

  <joint name="wrist" type="continuous">
    <parent link="upper_arm"/>
    <child link="flange"/>
    <origin xyz="0.3 0 0"/>
    <axis xyz="1 0 0"/>
    <limit effort="5" velocity="6"/>
  </joint>
  <link name="flange"/>
  <joint name="bolts" type="fixed">
    <parent link="flange"/>
    <child link="palm"/>
    <origin xyz="0.02 0 0" rpy="0 1.5707963 0"/>
  </joint>
  <link name="palm">
    <inertial>
      <mass value="0.3"/>
      <inertia ixx="3e-4" ixy="0" ixz="0" iyy="1e-4" iyz="0" izz="3e-4"/>
    </inertial>
    <collision><geometry><box size="0.04 0.1 0.04"/></geometry></collision>
  </link>

  <joint name="left" type="prismatic">
    <parent link="palm"/>
    <child link="left_finger"/>
    <origin xyz="0 0.01 0.05"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="20" velocity="0.2"/>
  </joint>
  <link name="left_finger">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="2e-5" ixy="0" ixz="0" iyy="2e-5" iyz="0" izz="4e-6"/>
    </inertial>
    <collision><geometry><box size="0.02 0.02 0.06"/></geometry></collision>
  </link>

  <joint name="right" type="prismatic">
    <parent link="palm"/>
    <child link="right_finger"/>
    <origin xyz="0 -0.01 0.05"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.04" upper="0" effort="20" velocity="0.2"/>
    <mimic joint="left" multiplier="-1"/>
  </joint>
  <link name="right_finger">
    <inertial>
      <mass value="0.05"/>
      <inertia ixx="2e-5" ixy="0" ixz="0" iyy="2e-5" iyz="0" izz="4e-6"/>
    </inertial>
    <collision><geometry><box size="0.02 0.02 0.06"/></geometry></collision>
  </link>
</robot>
