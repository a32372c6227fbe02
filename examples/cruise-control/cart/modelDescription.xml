<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="cart" guid="{5b0c7a52-6c1e-4f0b-9a3d-7e21c4d8a901}"
                     description="A mass with viscous drag on a slope">
  <CoSimulation modelIdentifier="cart" canHandleVariableCommunicationStepSize="true"
                canNotUseMemoryManagementFunctions="true"/>
  <UnitDefinitions>
    <Unit name="kg"/>
    <Unit name="N.s/m"/>
    <Unit name="N"/>
    <Unit name="m/s"/>
  </UnitDefinitions>
  <ModelVariables>
    <ScalarVariable name="mass" valueReference="0" causality="parameter" variability="fixed">
      <Real unit="kg" start="1200" min="1"/>
    </ScalarVariable>
    <ScalarVariable name="drag" valueReference="1" causality="parameter" variability="fixed">
      <Real unit="N.s/m" start="50" min="0.001"/>
    </ScalarVariable>
    <ScalarVariable name="force" valueReference="2" causality="input">
      <Real unit="N" start="0"/>
    </ScalarVariable>
    <ScalarVariable name="slope" valueReference="3" causality="input" description="The sine of the angle">
      <Real start="0"/>
    </ScalarVariable>
    <ScalarVariable name="v" valueReference="4" causality="output" initial="exact">
      <Real unit="m/s" start="0"/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="5" dependencies=""/>
    </Outputs>
  </ModelStructure>
</fmiModelDescription>
