- name: passes FlowFiles on
  properties: {Log Level: '${l}', Log Message: a}
  inputs: [{attributes: {l: WARN}}]
- name: an unknown level
  properties: {Log Level: '${l}'}
  inputs: [{attributes: {l: loud}}]
- name: an unknown constant level
  properties: {Log Level: loud}
