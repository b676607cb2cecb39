- name: children of the root
  inputs:
    - {attributes: {shop: north}, content: '<orders><order id="1"><item>pen</item></order><order id="2"/>text</orders>'}
- name: second level
  properties: {Split Depth: 2}
  inputs: [{content: "<a>\n <b>\n  <c>1</c>\n  <c> 2 <d/></c>\n </b>\n <b><e/></b>\n <f/>\n</a>"}]
- name: deeper than the document
  properties: {Split Depth: 5}
  inputs: [{content: <a><b/></a>}, {content: <a/>}]
- name: namespaces are declared on each fragment
  inputs:
    - content: '<r xmlns="urn:d" xmlns:z="urn:z" xmlns:a="urn:a"><a:x z:k="v"><y/></a:x><x xmlns:q="urn:q"><q:y/></x><x/></r>'
- name: escapes, CDATA, comments and instructions
  inputs:
    - content: "<r><x a='&lt;&quot;&apos;&amp;&gt;&#10;\t\n.'>&lt;'\"&amp;&gt;&#233;<![CDATA[<b>&]]><!-- c --><?pi d?>é😀</x></r>"
- name: byte order mark and CRLF
  inputs: [{content: "\uFEFF<?xml version=\"1.0\"?>\r\n<r>\r\n<x>1\r\n2</x>\r\n</r>\r\n"}]
- name: declared encodings
  inputs:
    - base64: PD94bWwgdmVyc2lvbj0iMS4wIiBlbmNvZGluZz0iSVNPLTg4NTktMSI/PjxyPjx4Pmnp9jwveD48L3I+
    - base64: //48AHIAPgA8AHgAPgDpADwALwB4AD4APAAvAHIAPgA=
- name: malformed documents
  inputs:
    - content: <r><y></r>
    - content: <r><x>
    - content: ""
    - content: '{"a": 1}'
    - content: <r/><r/>
    - content: <r/>tail
    - content: <r><p:x/></r>
    - content: <r><x a="1" a="2"/></r>
    - content: <r><x>&nbsp;</x></r>
    - content: <r><x>a & b</x></r>
    - content: <r><x a=1/></r>
    - content: <r><x a="<"/></r>
    - content: <r><1x/></r>
    - content: "<r><x>\x01</x></r>"
    - content: ' <?xml version="1.0"?><r><x/></r>'
    - base64: PHI+PHg+6TwveD48L3I+
- name: a document type is refused
  inputs: [{content: '<!DOCTYPE r [<!ENTITY e "v">]><r><x>&e;</x></r>'}]
- name: depth zero
  properties: {Split Depth: 0}
- name: a prefix that one piece declares again
  inputs: [{content: '<r xmlns:p="urn:1"><p:a xmlns:p="urn:2"/><p:b/></r>'}]
  weir:
    contents:
      split:
        - <?xml version="1.0" encoding="UTF-8"?><p:a xmlns:p="urn:2"></p:a>
        - <?xml version="1.0" encoding="UTF-8"?><p:b xmlns:p="urn:1"></p:b>
