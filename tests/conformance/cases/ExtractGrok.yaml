- name: an Apache log
  properties: {Grok Expression: '%{COMBINEDAPACHELOG}'}
  inputs:
    - content: &apache '192.0.2.7 - kim [10/Oct/2024:13:55:36 -0700] "GET /a.gif?x=1 HTTP/1.1" 200 2326 "http://example.org/" "Agent/1.0 (X)"'
    - {content: no log}
- name: named captures as JSON
  properties: {Grok Expression: '%{COMMONAPACHELOG}', Named Captures Only: true, Destination: flowfile-content}
  inputs: [{content: *apache}]
- name: without empty captures
  properties: {Grok Expression: '%{COMMONAPACHELOG}', Keep Empty Captures: false, Destination: flowfile-content}
  inputs: [{content: *apache}]
- name: an application's log
  properties: {Grok Expression: '%{TIMESTAMP_ISO8601:time} %{LOGLEVEL:level} \[%{DATA:thread}\] %{GREEDYDATA:message}'}
  inputs:
    - {content: "2024-01-05 03:04:05,678 WARN [main] 'disk full'\nsecond line"}
    - {content: '2024-01-05T03:04:05+01:00 FINEST [t-1] x'}
- name: other standard patterns
  properties: {Grok Expression: '%{SYSLOGBASE} %{DATE} %{UUID:id} %{PATH:file} %{URI:link} %{MAC:mac} %{HOST:host}'}
  inputs:
    - content: >-
        Jan  5 03:04:05 web1 cron[12]: 2024/01/05 a3bb189e-8bf9-3888-9912 /var/log/x.log
    - content: >-
        Jan  5 03:04:05 web1 cron[12]: 01/05/2024 A3BB189E-8BF9-3888-9912-ACE4E6543002 /var/log/x.log
        https://me@example.org:8443/a/b?c=d 00:00:5e:00:53:af example.org
- name: types
  properties:
    Grok Expression: '%{INT:a:int} %{NUMBER:b:float} %{NUMBER:c;double} %{WORD:d:boolean} %{INT:e:long}( %{INT:f:int})?'
    Destination: flowfile-content
  inputs: [{content: +007 0.1 12345678.5 TRUE 12345678901}]
- name: a value of the wrong type
  properties: {Grok Expression: '%{INT:a:byte}'}
  ignore: [grok.a_grokfailure]
  inputs: [{content: '128'}, {content: '-128'}]
- name: dates
  properties: {Grok Expression: '%{HTTPDATE:at;date;dd/MMM/yyyy:HH:mm:ss Z}', Named Captures Only: true}
  inputs: [{content: *apache}]
- name: own patterns and groups
  properties:
    Grok Expression: '%{SKU:sku} %{SKU:sku} %{WORD:UNWANTED} (?<rest>.*) %{N:n=\d+}'
    Grok Patterns: "# stock\nSKU %{PREFIX}-\\d{3}\nPREFIX [A-Z]+\n"
  inputs: [{content: AB-123 C-456 skip the rest 9}]
- name: the start of the content, in another character set
  properties: {Grok Expression: '%{GREEDYDATA:all}', Character Set: ISO-8859-1, Maximum Buffer Size: 4 B}
  inputs: [{base64: Y2Fm6SBhdSBsYWl0}]
- name: no fields
  properties: {Grok Expression: '%{WORD}', Named Captures Only: true}
  inputs: [{content: word}]
- name: an unknown pattern
  properties: {Grok Expression: '%{NOPE}'}
- name: an unknown type
  properties: {Grok Expression: '%{INT:a:number}'}
- name: a pattern that refers to itself
  properties: {Grok Expression: '%{A}', Grok Patterns: 'A x%{A}'}
