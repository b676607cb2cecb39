- name: values see the FlowFile as it arrived
  properties: {a: '${b}', b: '${a}', c: '', filename: '${filename}.txt', id: '${uuid}', size: '${fileSize}'}
  inputs: [{attributes: {a: '1', b: '2'}, content: abc}]
- name: uuid stays
  properties: {uuid: x, copy: '${uuid}'}
  inputs: [{content: a}]
- name: delete
  properties: {Delete Attributes Expression: a.*|new, ab: set, new: set, c: '${a}', Cache Value Lookup Cache Size: 0}
  inputs: [{attributes: {a: '1', ab: '2', ba: '3'}}]
- name: delete by expression
  properties: {Delete Attributes Expression: '${which}'}
  inputs: [{attributes: {which: a|which, a: '1', b: '2'}}, {attributes: {a: '1'}}]
- name: delete with a bad pattern
  properties: {Delete Attributes Expression: (}
- name: a value that cannot be worked out
  properties: {a: '${n:divide(0)}'}
  inputs: [{attributes: {"n": '1'}}]
- name: state
  properties:
    Store State: Store state locally
    Stateful Variables Initial Value: 0
    sum: ${getStateValue('sum'):plus(${n})}
    before: ${getStateValue('sum')}
  inputs:
    - {attributes: {"n": '1'}, content: '1'}
    - {attributes: {"n": '2'}, content: '2'}
    - {attributes: {"n": '7'}, content: '7'}
    - {attributes: {"n": '8'}, content: '8'}
- name: state of a deleted attribute
  properties:
    Store State: Store state locally
    Stateful Variables Initial Value: 0
    "n": ${getStateValue('n'):plus(${n})}
    m: ${getStateValue('n')}
    Delete Attributes Expression: "n"
  inputs:
    - {attributes: {"n": '1'}, content: '1'}
    - {attributes: {"n": '2'}, content: '2'}
    - {attributes: {"n": '7'}, content: '7'}
    - {attributes: {"n": '8'}, content: '8'}
- name: state needs an initial value
  properties: {Store State: Store state locally}
- name: rules on clones
  properties: {size: small}
  inputs:
    - {attributes: {"n": '1'}, content: '1'}
    - {attributes: {"n": '2'}, content: '2'}
    - {attributes: {"n": '7'}, content: '7'}
    - {attributes: {"n": '8'}, content: '8'}
  annotationData: <criteria><flowFilePolicy>USE_CLONE</flowFilePolicy><rules><id>big</id><name>big</name><conditions><id>0</id><expression>${n:gt(5)}</expression></conditions><actions><id>size</id><attribute>size</attribute><value>big</value></actions><actions><id>seen</id><attribute>seen</attribute><value>${size}</value></actions></rules><rules><id>even</id><name>even</name><conditions><id>0</id><expression>${n:mod(2):equals(0)}</expression></conditions><conditions><id>1</id><expression>${n:gt(0)}</expression></conditions><actions><id>size</id><attribute>size</attribute><value>even</value></actions><actions><id>Delete Attributes Expression</id><attribute>Delete Attributes Expression</attribute><value>n</value></actions></rules></criteria>
  weir:
    anyOrder: true
    advanced: {flowFilePolicy: UseClone, rules: [{name: big, conditions: ['${n:gt(5)}'], actions: {size: big, seen: '${size}'}}, {name: even, conditions: ['${n:mod(2):equals(0)}', '${n:gt(0)}'], actions: {size: even, Delete Attributes Expression: "n"}}]}
- name: rules on the original
  properties: {size: small}
  inputs:
    - {attributes: {"n": '1'}, content: '1'}
    - {attributes: {"n": '2'}, content: '2'}
    - {attributes: {"n": '7'}, content: '7'}
    - {attributes: {"n": '8'}, content: '8'}
  annotationData: <criteria><flowFilePolicy>USE_ORIGINAL</flowFilePolicy><rules><id>big</id><name>big</name><conditions><id>0</id><expression>${n:gt(5)}</expression></conditions><actions><id>size</id><attribute>size</attribute><value>big</value></actions><actions><id>seen</id><attribute>seen</attribute><value>${size}</value></actions></rules><rules><id>even</id><name>even</name><conditions><id>0</id><expression>${n:mod(2):equals(0)}</expression></conditions><conditions><id>1</id><expression>${n:gt(0)}</expression></conditions><actions><id>size</id><attribute>size</attribute><value>even</value></actions><actions><id>Delete Attributes Expression</id><attribute>Delete Attributes Expression</attribute><value>n</value></actions></rules></criteria>
  weir:
    anyOrder: true
    advanced: {flowFilePolicy: UseOriginal, rules: [{name: big, conditions: ['${n:gt(5)}'], actions: {size: big, seen: '${size}'}}, {name: even, conditions: ['${n:mod(2):equals(0)}', '${n:gt(0)}'], actions: {size: even, Delete Attributes Expression: "n"}}]}
- name: rules with state
  properties: {Store State: Store state locally, Stateful Variables Initial Value: 0}
  inputs: [{attributes: {"n": '2'}}, {attributes: {"n": '1'}}, {attributes: {"n": '3'}}]
  annotationData: <criteria><flowFilePolicy>USE_ORIGINAL</flowFilePolicy><rules><id>record</id><name>record</name><conditions><id>0</id><expression>${getStateValue('max'):lt(${n})}</expression></conditions><actions><id>max</id><attribute>max</attribute><value>${n}</value></actions></rules></criteria>
  weir:
    anyOrder: true
    advanced: {flowFilePolicy: UseOriginal, rules: [{name: record, conditions: ['${getStateValue(''max''):lt(${n})}'], actions: {max: '${n}'}}]}
- name: a condition must be a boolean
  annotationData: <criteria><flowFilePolicy>USE_CLONE</flowFilePolicy><rules><id>a</id><name>a</name><conditions><id>0</id><expression>${n}</expression></conditions><actions><id>a</id><attribute>a</attribute><value>b</value></actions></rules></criteria>
  weir:
    anyOrder: true
    advanced: {flowFilePolicy: UseClone, rules: [{name: a, conditions: ['${n}'], actions: {a: b}}]}
