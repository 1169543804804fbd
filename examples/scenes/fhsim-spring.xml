<!-- An FhSim scenario: a weight bobs on a spring, and a pushed probe falls past it. Z is down. -->
<Contents>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/3DBody" Name="Weight" Mass="2"/>
    <Lib LibName="base" SimObject="Cable/LinearSpring" Name="Line" Stiffness="18" RelaxedLength="1"/>
    <Lib LibName="base" SimObject="Body/3DBody" Name="Probe" Mass="5" Material="Simple/Red"/>
  </OBJECTS>
  <INTERCONNECTIONS>
    <Connection Line.PosA="0,0,0" Line.PosB="Weight.Pos" Weight.Force="Line.ForceB"/>
    <Connection Probe.Force="3,0,0"/>
  </INTERCONNECTIONS>
  <INITIALIZATION>
    <InitialCondition Weight.Pos="0,0,1" Weight.Vel="0,0,0" Probe.Pos="0,2,0" Probe.Vel="0,1.5,0"/>
  </INITIALIZATION>
  <INTEGRATION>
    <Engine IntegratorMethod="2" TOutput="0:1:4, 4.5003, 6" HMax="0.002"/>
  </INTEGRATION>
</Contents>
