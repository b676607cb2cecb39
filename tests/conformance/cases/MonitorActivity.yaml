- name: passes FlowFiles on
  properties: {Copy Attributes: true}
  inputs: [{content: a}, {content: b}]
