- name: string 1
  properties: {Return Type: 'string', q: '/shop/@name'}
  inputs: &shop
    - {content: "<?xml version=\"1.0\"?>\n<shop name=\"north\" open=\"true\">\n  <!-- stock -->\n  <book id=\"1\" lang=\"en\"><title>Rivers</title><price>12.50</price><tag>water</tag><tag>maps</tag><sold>2024-03-09</sold></book>\n  <book id=\"2\" lang=\"fr\"><title>Écluses &amp; ponts</title><price>8</price><tag>water</tag><sold>2023-12-31</sold></book>\n  <book id=\"3\" lang=\"en\"><title>Dams</title><price>1200</price><note>a <b>big</b> one<![CDATA[ <raw> ]]></note></book>\n  <?audit by=\"kim\"?>\n  <empty/>\n</shop>"}
- name: string 2
  properties: {Return Type: 'string', q: '/shop/book[1]/title'}
  inputs: *shop
- name: string 3
  properties: {Return Type: 'string', q: '//book[last()]/@id'}
  inputs: *shop
- name: string 4
  properties: {Return Type: 'string', q: '//title'}
  inputs: *shop
- name: string 5
  properties: {Return Type: 'string', q: '//missing'}
  inputs: *shop
- name: string 6
  properties: {Return Type: 'string', q: 'count(//book)'}
  inputs: *shop
- name: string 7
  properties: {Return Type: 'string', q: 'sum(//price)'}
  inputs: *shop
- name: string 8
  properties: {Return Type: 'string', q: 'avg(//price)'}
  inputs: *shop
- name: string 9
  properties: {Return Type: 'string', q: 'max(//price)'}
  inputs: *shop
- name: string 10
  properties: {Return Type: 'string', q: 'sum(//price) * 1000000'}
  inputs: *shop
- name: string 11
  properties: {Return Type: 'string', q: '1 div 3'}
  inputs: *shop
- name: string 12
  properties: {Return Type: 'string', q: '1e0 div 3'}
  inputs: *shop
- name: string 13
  properties: {Return Type: 'string', q: '7 idiv 2'}
  inputs: *shop
- name: string 14
  properties: {Return Type: 'string', q: '-7 mod 2'}
  inputs: *shop
- name: string 15
  properties: {Return Type: 'string', q: '1e0 div 0'}
  inputs: *shop
- name: string 16
  properties: {Return Type: 'string', q: '0.1 + 0.2'}
  inputs: *shop
- name: string 17
  properties: {Return Type: 'string', q: 'number(''x'')'}
  inputs: *shop
- name: string 18
  properties: {Return Type: 'string', q: 'round(2.5)'}
  inputs: *shop
- name: string 19
  properties: {Return Type: 'string', q: 'round-half-to-even(2.345, 2)'}
  inputs: *shop
- name: string 20
  properties: {Return Type: 'string', q: 'floor(//book[1]/price)'}
  inputs: *shop
- name: string 21
  properties: {Return Type: 'string', q: '//book[price > 10]/title'}
  inputs: *shop
- name: string 22
  properties: {Return Type: 'string', q: '//book[@lang = ''fr'']/title/text()'}
  inputs: *shop
- name: string 23
  properties: {Return Type: 'string', q: '//book[not(tag)]/@id'}
  inputs: *shop
- name: string 24
  properties: {Return Type: 'string', q: '//book[tag = ''maps'' and @lang = ''en'']/price'}
  inputs: *shop
- name: string 25
  properties: {Return Type: 'string', q: 'boolean(//empty)'}
  inputs: *shop
- name: string 26
  properties: {Return Type: 'string', q: '//book[1]/price = 12.5'}
  inputs: *shop
- name: string 27
  properties: {Return Type: 'string', q: '//book[1]/price eq ''12.50'''}
  inputs: *shop
- name: string 28
  properties: {Return Type: 'string', q: 'string-join(//tag, ''|'')'}
  inputs: *shop
- name: string 29
  properties: {Return Type: 'string', q: 'concat(//book[1]/title, ''-'', //book[2]/@id)'}
  inputs: *shop
- name: string 30
  properties: {Return Type: 'string', q: 'concat(//title, ''x'')'}
  inputs: *shop
- name: string 31
  properties: {Return Type: 'string', q: 'substring(//book[2]/title, 2, 4)'}
  inputs: *shop
- name: string 32
  properties: {Return Type: 'string', q: 'substring-before(//book[1]/price, ''.'')'}
  inputs: *shop
- name: string 33
  properties: {Return Type: 'string', q: 'string-length(//book[2]/title)'}
  inputs: *shop
- name: string 34
  properties: {Return Type: 'string', q: 'normalize-space(//note)'}
  inputs: *shop
- name: string 35
  properties: {Return Type: 'string', q: 'upper-case(//book[2]/title)'}
  inputs: *shop
- name: string 36
  properties: {Return Type: 'string', q: 'translate(''abc'', ''ab'', ''X'')'}
  inputs: *shop
- name: string 37
  properties: {Return Type: 'string', q: 'replace(//book[1]/sold, ''(\d+)-(\d+)-(\d+)'', ''$3/$2/$1'')'}
  inputs: *shop
- name: string 38
  properties: {Return Type: 'string', q: 'tokenize(''a, b,c'', '',\s*'')[2]'}
  inputs: *shop
- name: string 39
  properties: {Return Type: 'string', q: 'matches(//book[1]/title, ''^riv'', ''i'')'}
  inputs: *shop
- name: string 40
  properties: {Return Type: 'string', q: '//note'}
  inputs: *shop
- name: string 41
  properties: {Return Type: 'string', q: '//note/text()[2]'}
  inputs: *shop
- name: string 42
  properties: {Return Type: 'string', q: '//comment()'}
  inputs: *shop
- name: string 43
  properties: {Return Type: 'string', q: '//processing-instruction(''audit'')'}
  inputs: *shop
- name: string 44
  properties: {Return Type: 'string', q: '//processing-instruction(other)'}
  inputs: *shop
- name: string 45
  properties: {Return Type: 'string', q: 'name(/*)'}
  inputs: *shop
- name: string 46
  properties: {Return Type: 'string', q: 'local-name(//book[1]/@*[1])'}
  inputs: *shop
- name: string 47
  properties: {Return Type: 'string', q: '//b/ancestor::*[2]/@id'}
  inputs: *shop
- name: string 48
  properties: {Return Type: 'string', q: '//book[2]/preceding-sibling::book/title'}
  inputs: *shop
- name: string 49
  properties: {Return Type: 'string', q: '//book[2]/following::title'}
  inputs: *shop
- name: string 50
  properties: {Return Type: 'string', q: '//tag[. = ''maps'']/../@id'}
  inputs: *shop
- name: string 51
  properties: {Return Type: 'string', q: '(//tag)[3]/../@id'}
  inputs: *shop
- name: string 52
  properties: {Return Type: 'string', q: 'count(//title | //price)'}
  inputs: *shop
- name: string 53
  properties: {Return Type: 'string', q: 'count(//book/* except //tag)'}
  inputs: *shop
- name: string 54
  properties: {Return Type: 'string', q: 'count(distinct-values(//tag))'}
  inputs: *shop
- name: string 55
  properties: {Return Type: 'string', q: 'if (//empty) then ''yes'' else ''no'''}
  inputs: *shop
- name: string 56
  properties: {Return Type: 'string', q: 'for $b in //book return $b/@id'}
  inputs: *shop
- name: string 57
  properties: {Return Type: 'string', q: 'let $n := count(//tag) return $n * 2'}
  inputs: *shop
- name: string 58
  properties: {Return Type: 'string', q: 'some $p in //price satisfies $p > 1000'}
  inputs: *shop
- name: string 59
  properties: {Return Type: 'string', q: 'every $p in //price satisfies $p > 10'}
  inputs: *shop
- name: string 60
  properties: {Return Type: 'string', q: 'xs:date(//book[1]/sold) + xs:dayTimeDuration(''P30D'')'}
  inputs: *shop
- name: string 61
  properties: {Return Type: 'string', q: 'year-from-date(//book[2]/sold)'}
  inputs: *shop
- name: string 62
  properties: {Return Type: 'string', q: 'xs:integer(//book[1]/title)'}
  inputs: *shop
- name: string 63
  properties: {Return Type: 'string', q: '//book[1]/price castable as xs:integer'}
  inputs: *shop
- name: string 64
  properties: {Return Type: 'string', q: 'string-join(//book ! @id, ''+'')'}
  inputs: *shop
- name: string 65
  properties: {Return Type: 'string', q: '//book[1]/title => lower-case() => string-length()'}
  inputs: *shop
- name: string 66
  properties: {Return Type: 'string', q: '''a'' || 1 || true()'}
  inputs: *shop
- name: string 67
  properties: {Return Type: 'string', q: 'map{''a'': 1}?a'}
  inputs: *shop
- name: string 68
  properties: {Return Type: 'string', q: '[1, 2, 3](2)'}
  inputs: *shop
- name: string 69
  properties: {Return Type: 'string', q: 'fold-left(1 to 5, 0, function($a, $b) { $a + $b })'}
  inputs: *shop
- name: string 70
  properties: {Return Type: 'string', q: 'string-join(sort(//title), '','')'}
  inputs: *shop
- name: string 71
  properties: {Return Type: 'string', q: 'format-number(sum(//price), ''#,##0.00'')'}
  inputs: *shop
- name: string 72
  properties: {Return Type: 'string', q: 'format-number(0.256, ''0.0%'')'}
  inputs: *shop
- name: string 73
  properties: {Return Type: 'string', q: 'format-number(-3.5, ''000;(0)'')'}
  inputs: *shop
- name: string 74
  properties: {Return Type: 'string', q: 'format-number(2.5, ''0'')'}
  inputs: *shop
- name: string 75
  properties: {Return Type: 'string', q: 'format-number(0.5, ''#.##'')'}
  inputs: *shop
- name: string 76
  properties: {Return Type: 'string', q: 'format-number(1234.5678, ''0.00e0'')'}
  inputs: *shop
- name: string 77
  properties: {Return Type: 'string', q: 'format-number(number(''x''), ''0'')'}
  inputs: *shop
- name: string 78
  properties: {Return Type: 'string', q: 'format-integer(7, ''000'')'}
  inputs: *shop
- name: string 79
  properties: {Return Type: 'string', q: 'format-integer(1994, ''I'')'}
  inputs: *shop
- name: string 80
  properties: {Return Type: 'string', q: 'format-integer(28, ''a'')'}
  inputs: *shop
- name: string 81
  properties: {Return Type: 'string', q: 'format-integer(21, ''Ww'')'}
  inputs: *shop
- name: string 82
  properties: {Return Type: 'string', q: 'format-integer(22, ''1;o'')'}
  inputs: *shop
- name: string 83
  properties: {Return Type: 'string', q: 'format-date(//book[1]/sold, ''[D01]/[M01]/[Y0001]'')'}
  inputs: *shop
- name: string 84
  properties: {Return Type: 'string', q: 'format-date(//book[1]/sold, ''[FNn], [D1o] [MNn] [Y]'')'}
  inputs: *shop
- name: string 85
  properties: {Return Type: 'string', q: 'format-date(//book[1]/sold, ''[MN,*-3] [Y01] [d] [W] [[x]]'')'}
  inputs: *shop
- name: string 86
  properties: {Return Type: 'string', q: 'format-dateTime(xs:dateTime(''2024-03-09T15:04:05.678+01:00''), ''[H01]:[m]:[s].[f001] [h] [P] [Z] [z]'')'}
  inputs: *shop
- name: string 87
  properties: {Return Type: 'string', q: 'format-time(xs:time(''09:30:00''), ''[h]:[m01] [PN]'')'}
  inputs: *shop
- name: string 88
  properties: {Return Type: 'string', q: '//book[format-number(price, ''0.0'') = ''8.0'']/@id'}
  inputs: *shop
- name: string 89
  properties: {Return Type: 'string', q: 'encode-for-uri(//book[2]/title)'}
  inputs: *shop
- name: string 90
  properties: {Return Type: 'string', q: 'path(//b)'}
  inputs: *shop
- name: string 91
  properties: {Return Type: 'string', q: 'count(//node())'}
  inputs: *shop
- name: string 92
  properties: {Return Type: 'string', q: 'false() and xs:integer(/shop/@name)'}
  inputs: *shop
- name: string 93
  properties: {Return Type: 'string', q: '10.5 div 9'}
  inputs: *shop
- name: string 94
  properties: {Return Type: 'string', q: '//book[price > 100 or not(tag)][last()]/@id'}
  inputs: *shop
- name: string 95
  properties: {Return Type: 'string', q: '//book[position() = last() - 1]/@id'}
  inputs: *shop
- name: string 96
  properties: {Return Type: 'string', q: 'string-join(//tag/preceding::*[1]/name(), '' '')'}
  inputs: *shop
- name: string 97
  properties: {Return Type: 'string', q: '/shop/(book/@id)[2]'}
  inputs: *shop
- name: string 98
  properties: {Return Type: 'string', q: '/ instance of document-node()'}
  inputs: *shop
- name: string 99
  properties: {Return Type: 'string', q: 'count(/*/*[self::book or self::empty])'}
  inputs: *shop
- name: string 100
  properties: {Return Type: 'string', q: '-(//book[2]/price)'}
  inputs: *shop
- name: string 101
  properties: {Return Type: 'string', q: '1.50'}
  inputs: *shop
- name: string 102
  properties: {Return Type: 'string', q: '100000 * 100000 * 100000 * 100000'}
  inputs: *shop
- name: string 103
  properties: {Return Type: 'string', q: 'round(-2.5)'}
  inputs: *shop
- name: string 104
  properties: {Return Type: 'string', q: 'round(//book[1]/price * 1.1, 1)'}
  inputs: *shop
- name: string 105
  properties: {Return Type: 'string', q: 'string(1e6) || '' '' || 123456.0e0 || '' '' || 1e-6'}
  inputs: *shop
- name: string 106
  properties: {Return Type: 'string', q: 'xs:dateTime(''2024-03-09T10:00:00Z'') - xs:dateTime(''2024-03-08T08:30:00+01:00'')'}
  inputs: *shop
- name: string 107
  properties: {Return Type: 'string', q: 'index-of(//tag, ''maps'')'}
  inputs: *shop
- name: string 108
  properties: {Return Type: 'string', q: 'string-join(reverse(//@id))'}
  inputs: *shop
- name: string 109
  properties: {Return Type: 'string', q: 'contains(//note, ''big'') and starts-with(/shop/@name, ''no'')'}
  inputs: *shop
- name: string 110
  properties: {Return Type: 'string', q: 'parse-json(''{"a": [1, 2]}'')?a?2'}
  inputs: *shop
- name: string 111
  properties: {Return Type: 'string', q: 'format-number(1234567.891, ''#,###.##'')'}
  inputs: *shop
- name: string 112
  properties: {Return Type: 'string', q: 'format-number(-0.001, ''0.00'')'}
  inputs: *shop
- name: string 113
  properties: {Return Type: 'string', q: 'format-integer(1234, ''w'')'}
  inputs: *shop
- name: string 114
  properties: {Return Type: 'string', q: 'format-date(xs:date(''2024-03-09''), ''[Y][M01][D01] [F] [MI]'')'}
  inputs: *shop
- name: string 115
  properties: {Return Type: 'string', q: 'string-join(sort(//book, (), function($b) { $b/price }) ! @id)'}
  inputs: *shop
- name: string 116
  properties: {Return Type: 'string', q: 'count(//div | //Q{}div | //for | //@if | //*:text | //item/to)'}
  inputs: *shop
- name: string 117
  properties: {Return Type: 'string', q: '//book[(((((((position() = 2 and not(not(not(not(not(not(tag))))))))))))) or @id = 9]/@id'}
  inputs: *shop
- name: string 118
  properties: {Return Type: 'string', q: '100 div 2 div 5 div 2 div 5 div 2 div 5'}
  inputs: *shop
- name: string 119
  properties: {Return Type: 'string', q: '//book[1]/title => upper-case() => lower-case() => upper-case() => reverse() => head() => string() => substring(2) => string-length()'}
  inputs: *shop
- name: string 120
  properties: {Return Type: 'string', q: '- - 1 + - 2 * + 3'}
  inputs: *shop
- name: string 121
  properties: {Return Type: 'string', q: 'max(//@id) || min(//price)'}
  inputs: *shop
- name: string 122
  properties: {Return Type: 'string', q: 'abs(//book[2]/price) + ceiling(//book[1]/price)'}
  inputs: *shop
- name: string 123
  properties: {Return Type: 'string', q: 'count(//book[2]/@id to 4)'}
  inputs: *shop
- name: string 124
  properties: {Return Type: 'string', q: '//book[2]/price mod 3 + //book[2]/price idiv 3 + //book[2]/price div 16'}
  inputs: *shop
- name: string 125
  properties: {Return Type: 'string', q: 'substring(''abcdef'', //book[2]/@id)'}
  inputs: *shop
- name: string 126
  properties: {Return Type: 'string', q: '//book[price < ../book[1]/price]/@id'}
  inputs: *shop
- name: string 127
  properties: {Return Type: 'string', q: 'deep-equal(//book[1]/tag[1], //book[2]/tag)'}
  inputs: *shop
- name: string 128
  properties: {Return Type: 'string', q: 'string-join(//title/following-sibling::tag[1], '' '')'}
  inputs: *shop
- name: string 129
  properties: {Return Type: 'string', q: 'string-join(//*[preceding-sibling::*[1][self::tag]]/name(), '' '')'}
  inputs: *shop
- name: string 130
  properties: {Return Type: 'string', q: 'count(//@id/following-sibling::node()[1]) + count(//book/*[1]/preceding-sibling::node()[1])'}
  inputs: *shop
- name: string 131
  properties: {Return Type: 'string', q: 'string-join(distinct-values((//tag, 1, 1.0, 1e0, ''maps'', ''1'', number(''x''), number(''y''), xs:gYear(''2024''), xs:gYear(''2024''))), '' '')'}
  inputs: *shop
- name: string 132
  properties: {Return Type: 'string', q: '()'}
  inputs: *shop
- name: string 133
  properties: {Return Type: 'string', q: '1 +'}
  inputs: *shop
- name: string 134
  properties: {Return Type: 'string', q: 'unknown(1)'}
  inputs: *shop
- name: string 135
  properties: {Return Type: 'string', q: '$nobody'}
  inputs: *shop
- name: string 136
  properties: {Return Type: 'string', q: '//p:x'}
  inputs: *shop
- name: string 137
  properties: {Return Type: 'string', q: '//book['}
  inputs: *shop
- name: namespaces 1
  properties: {Return Type: 'string', q: '/*/*/*/*[1]'}
  inputs: &spaces
    - {content: '<s:Envelope xmlns:s="urn:soap" xmlns="urn:d" xmlns:u="urn:unused"><s:Body s:k="1"><order id="7"><line>pen</line><plain xmlns="">p</plain></order></s:Body></s:Envelope>'}
- name: namespaces 2
  properties: {Return Type: 'string', q: '//line'}
  inputs: *spaces
- name: namespaces 3
  properties: {Return Type: 'string', q: '//plain'}
  inputs: *spaces
- name: namespaces 4
  properties: {Return Type: 'string', q: '//*:line'}
  inputs: *spaces
- name: namespaces 5
  properties: {Return Type: 'string', q: '//*[local-name() = ''order'']/@id'}
  inputs: *spaces
- name: namespaces 6
  properties: {Return Type: 'string', q: '/Envelope/Body/order'}
  inputs: *spaces
- name: namespaces 7
  properties: {Return Type: 'string', q: '//Q{urn:d}line'}
  inputs: *spaces
- name: namespaces 8
  properties: {Return Type: 'string', q: 'namespace-uri(/*)'}
  inputs: *spaces
- name: namespaces 9
  properties: {Return Type: 'string', q: 'name(/*/*)'}
  inputs: *spaces
- name: namespaces 10
  properties: {Return Type: 'string', q: 'local-name(/*/*)'}
  inputs: *spaces
- name: namespaces 11
  properties: {Return Type: 'string', q: 'count(/*/@*)'}
  inputs: *spaces
- name: namespaces 12
  properties: {Return Type: 'string', q: '//@*:k'}
  inputs: *spaces
- name: namespaces 13
  properties: {Return Type: 'string', q: 'name(/*/*/@*)'}
  inputs: *spaces
- name: node 1
  properties: {q: '/'}
  inputs: *shop
- name: node 2
  properties: {q: '/shop'}
  inputs: *shop
- name: node 3
  properties: {q: '//book[1]'}
  inputs: *shop
- name: node 4
  properties: {q: '//note'}
  inputs: *shop
- name: node 5
  properties: {q: '//book'}
  inputs: *shop
- name: node 6
  properties: {q: '//missing'}
  inputs: *shop
- name: node 7
  properties: {q: '//book[1]/@id'}
  inputs: *shop
- name: node 8
  properties: {q: '//book[2]/title/text()'}
  inputs: *shop
- name: node 9
  properties: {q: '//comment()'}
  inputs: *shop
- name: node 10
  properties: {q: '//processing-instruction()'}
  inputs: *shop
- name: node 11
  properties: {q: 'count(//book)'}
  inputs: *shop
- name: node 12
  properties: {q: '//empty'}
  inputs: *shop
- name: node 13
  properties: {q: '/*'}
  inputs: *spaces
- name: node 14
  properties: {q: '//*:order'}
  inputs: *spaces
- name: node 15
  properties: {q: '//*:plain'}
  inputs: *spaces
- name: node 16
  properties: {q: '/r/a'}
  inputs: &flat
    - {content: "<r><a x=\"1\"><b>t</b><c><d/><d>u</d></c></a><m>x<i>y</i>z<j><k/></j></m><w> <v/> </w><o><!--c--><p/><?pi d?></o><e q=\"&lt;&amp;&quot;'&gt;&#10;&#9;é\">&lt;&amp;\"'&gt;&#13;é😀&#160;&#133;</e><long first=\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\" second=\"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\" third=\"c\"><in first=\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\" second=\"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\" third=\"c\"/></long><z z=\"1\" a=\"2\" m=\"3\"/><sp xml:space=\"preserve\"><a><b/></a></sp><bl>\n\n<a/>\n\n\n<a> </a>\n</bl><tail><a/>end</tail></r>"}
- name: node 17
  properties: {q: '/r/m'}
  inputs: *flat
- name: node 18
  properties: {q: '/r/w'}
  inputs: *flat
- name: node 19
  properties: {q: '/r/o'}
  inputs: *flat
- name: node 20
  properties: {q: '/r/e'}
  inputs: *flat
- name: node 21
  properties: {q: '/r/long'}
  inputs: *flat
- name: node 22
  properties: {q: '/r/z'}
  inputs: *flat
- name: node 23
  properties: {q: '/r/sp'}
  inputs: *flat
- name: node 24
  properties: {q: '/r/bl'}
  inputs: *flat
- name: node 25
  properties: {q: '/r/tail'}
  inputs: *flat
- name: node 26
  properties: {q: '/html'}
  inputs: &page
    - {content: '<html><head><title>T &amp; t</title><script>if (a &lt; b) x();</script></head><body><p class="a&amp;b">one<br/>two&#160;é</p><div><span>s</span><img src="a b/é.png"/><ul><li>1</li><li/></ul></div><input checked="checked"/></body></html>'}
- name: node 27
  properties: {q: '//div'}
  inputs: *page
- name: the namespace axis
  properties: {Return Type: 'string', q: 'count(/r/namespace::*)'}
  weir: {answer: {invalid: true}}
  inputs:
    - {content: '<r/>'}
- name: attributes
  properties: {Destination: 'flowfile-attribute', name: '/shop/@name', count: 'count(//book)', none: '//missing'}
  inputs: *shop
- name: attributes without a query
  properties: {Destination: 'flowfile-attribute'}
  inputs:
    - {content: '<r/>'}
- name: nodes as attributes
  properties: {Destination: 'flowfile-attribute', Return Type: 'nodeset', a: '//book[1]/title', b: '//book[2]'}
  inputs: *shop
- name: a missing node as an attribute
  properties: {Destination: 'flowfile-attribute', Return Type: 'nodeset', a: '//book[1]/title', b: '//missing'}
  inputs: *shop
- name: several nodes as an attribute
  properties: {Destination: 'flowfile-attribute', Return Type: 'nodeset', a: '//title'}
  inputs: *shop
- name: an undeclared prefix
  properties: {Destination: 'flowfile-attribute', a: 'count(/r/*)'}
  inputs:
    - {content: '<r><p:a>1</p:a></r>'}
- name: content needs a query
- name: content takes one query
  properties: {a: '/a', b: '/b'}
- name: a default namespace in the output
  properties: {q: '/*'}
  inputs:
    - {content: '<a xmlns="urn:d"><b><c/></b></a>'}
    - {content: '<a xmlns="urn:d" xmlns:p="urn:p"><p:b><c/></p:b><d xmlns="urn:e"/></a>'}
    - {content: '<p:a xmlns:p="urn:p"><p:b xmlns="urn:d"><c/></p:b></p:a>'}
- name: long start tags
  properties: {q: '/*'}
  inputs:
    - {content: '<r><el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/></r>'}
    - {content: '<r><el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/></r>'}
    - {content: '<r><el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/></r>'}
    - {content: '<r><el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/></r>'}
    - {content: '<r><el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/></r>'}
    - {content: '<r><el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/></r>'}
    - {content: '<r><el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/></r>'}
    - {content: '<r><el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/></r>'}
    - {content: '<r><el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/></r>'}
    - {content: '<r xmlns:p="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbb"/>'}
    - {content: '<r xmlns:p="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/>'}
    - {content: '<r xmlns:p="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/>'}
    - {content: '<r xmlns:p="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/>'}
    - {content: '<r xmlns:p="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/>'}
    - {content: '<r xmlns:p="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/>'}
    - {content: '<r xmlns:p="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/>'}
    - {content: '<r xmlns:p="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"/>'}
    - {content: '<r a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"/>'}
    - {content: '<r>text<el a="aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa" b="1"/></r>'}
- name: white space
  properties: {q: '/*'}
  inputs:
    - {content: "<r>\n <!--a-->\n <!--b-->\n</r>"}
    - {content: '<r><a/><!--b--><a/> <!--c-->x</r>'}
    - {content: '<r>x<a/> <b/> </r>'}
    - {content: "<r>x\n<a/>y\n</r>"}
    - {content: '<r><?p?></r>'}
    - {content: '<r>x<?p?></r>'}
    - {content: "<r><a/>\n\n<b/>\n\n</r>"}
    - {content: '<r> <a/>x</r>'}
- name: nodes around the root
  properties: {q: '/'}
  inputs:
    - {content: '<!--a--><?p d?><r/><!--b-->'}
- name: document types are refused
  properties: {q: '/r/a'}
  inputs: &doctype
    - {content: '<!DOCTYPE r [<!ELEMENT r ANY>]><r><a>1</a></r>'}
    - {content: '<!DOCTYPE r [<!ENTITY e "v">]><r><a k="&e;">1</a></r>'}
    - {content: '<!DOCTYPE r><r><a>2</a></r>'}
    - {content: '<!DOCTYPE r [<!ATTLIST a k CDATA "given">]><r><a>3</a></r>'}
- name: document types are allowed
  properties: {q: '/r/a', Allow DTD: true}
  inputs: *doctype
- name: an entity in text
  properties: {q: '/r/a', Allow DTD: true}
  weir: {contents: {matched: ['<?xml version="1.0" encoding="UTF-8"?>

        <a>xvy</a>

        ']}}
  inputs: &entity
    - {content: '<!DOCTYPE r [<!ENTITY e "v">]><r><a>x&e;y</a></r>'}
- name: malformed documents
  properties: {q: '/r/a'}
  inputs: &broken
    - {content: '<r><a></r>'}
    - {content: ''}
    - {content: 'plain text'}
    - {content: '<r/><r/>'}
    - {content: '<r>&nope;</r>'}
    - {content: '<r a="1" a="2"/>'}
- name: encodings and line ends
  properties: {q: '/r/a'}
  inputs: &saved
    - {content: "\ufeff<r>\r\n<a>1\r\n2</a></r>\r\n"}
    - {base64: 'PD94bWwgdmVyc2lvbj0iMS4wIiBlbmNvZGluZz0iSVNPLTg4NTktMSI/PjxyPjxhPmnp9jwvYT48L3I+'}
    - {base64: '//48AHIAPgA8AGEAPgDpADwALwBhAD4APAAvAHIAPgA='}
