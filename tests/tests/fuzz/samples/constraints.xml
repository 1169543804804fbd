<!-- Equalities, contact pairs, motion capture and flags. -->
<mujoco>
  <option timestep=".002" gravity="0 0 -9"><flag filterparent="disable" limit="enable"/></option>
  <default><equality active="true"/><pair condim="3"/><default class="soft"><joint frictionloss=".1"/></default></default>
  <worldbody>
    <geom name="floor" type="plane" size="1 1 1" priority="2" friction="1 .1 .01" condim="6"/>
    <body name="target" mocap="true" pos="0 0 2"><site name="aim" type="box" size=".1 .1 .1"/></body>
    <body name="a" pos="0 0 1" childclass="soft">
      <joint name="j" range="-40 40" actuatorfrcrange="-3 3" margin=".1"/>
      <geom name="g" size=".1" contype="2" conaffinity="5" gap=".01"/>
      <body name="b" pos=".3 0 0">
        <joint name="k" type="slide" axis="0 1 0"/>
        <geom name="h" type="box" size=".1 .1 .1"/>
        <site name="tip" type="capsule" fromto="0 0 0 .1 0 0" size=".02"/>
        <body name="c"><joint name="l" type="ball" range="0 50"/><geom size=".1"/></body>
      </body>
    </body>
    <body name="d" pos="1 0 1"><freejoint name="free"/><geom size=".2"/></body>
  </worldbody>
  <contact><pair geom1="floor" geom2="g" condim="6" friction=".3 .3 .05 .05 .05"/><exclude body1="a" body2="d"/></contact>
  <tendon>
    <fixed name="t" range="-1 1" springlength=".1 .2" stiffness="2"><joint joint="j" coef="1"/><joint joint="k" coef="2"/></fixed>
    <fixed name="u" armature=".1"><joint joint="k" coef="-1"/></fixed>
  </tendon>
  <equality>
    <connect name="pin" body1="b" body2="d" anchor="0 .1 0"/>
    <connect site1="tip" site2="aim" active="false"/>
    <weld body1="d" body2="target" relpose="0 0 1 1 0 0 0" anchor="0 0 .1" torquescale="1"/>
    <joint joint1="j" joint2="k" polycoef=".1 2 0 0 0"/>
    <tendon tendon1="t" tendon2="u" polycoef="0 1"/>
  </equality>
  <actuator><position name="p" tendon="t" kp="5" dampratio="1"/><motor name="m" joint="free" gear="1 0 0 0 0 1"/></actuator>
  <sensor><touch site="tip"/><rangefinder site="tip"/><ballquat joint="l"/><jointlimitfrc joint="j"/><clock/></sensor>
  <keyframe><key name="k" mpos="0 1 2" mquat="1 0 0 1" qvel="1 0 0 0 1 0 0 0 1 2 3" ctrl="1 2"/></keyframe>
</mujoco>
