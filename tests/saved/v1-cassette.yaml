interactions:
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:28765/silent/search?q=tea&format=json&pageno=1
  response:
    body:
      string: no answer
    headers:
      date:
      - Sat, 02 Jan 2027 14:45:24 GMT
      x-websearch-fault:
      - timeout
    status:
      code: 599
      message: No response
- request:
    body: ''
    headers: {}
    method: RESOLVE
    uri: https://inside.example
  response:
    body:
      string: inside.example is a private address, not a public one. The developer
        can admit a range with allow_networks
    headers:
      date:
      - Sat, 02 Jan 2027 14:45:24 GMT
      x-websearch-fault:
      - refused
    status:
      code: 599
      message: No response
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:9/search?q=%E7%BB%BF%E8%8C%B6&format=json&pageno=1
  response:
    body:
      string: the connection was refused
    headers:
      date:
      - Sat, 02 Jan 2027 14:45:24 GMT
      x-websearch-fault:
      - connection
    status:
      code: 599
      message: No response
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:28765/silent/search?q=%E7%BB%BF%E8%8C%B6&format=json&pageno=1
  response:
    body:
      string: no answer
    headers:
      date:
      - Sat, 02 Jan 2027 14:45:25 GMT
      x-websearch-fault:
      - timeout
    status:
      code: 599
      message: No response
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:28765/healthy/search?q=%E7%BB%BF%E8%8C%B6&format=json&pageno=1
  response:
    body:
      string: '{"results": [{"title": "\u7eff\u8336\u600e\u4e48\u6ce1", "url": "http://127.0.0.1:28765/pages/lv-cha",
        "snippet": "\u6ce1\u7eff\u8336\u7684\u6c34\u6e29\u4ee5\u516b\u5341\u5ea6\u5de6\u53f3\u4e3a\u5b9c\uff0c\u51b2\u6ce1\u7ea6\u4e24\u5206\u949f\u3002\u6c34\u6e29\u8fc7\u9ad8\uff0c\u8336\u6c64\u5bb9\u6613\u53d1\u82e6\uff0c\u53f6\u8272\u4e5f\u4f1a\u53d8\u9ec4\u3002",
        "date": "2026-04-05", "site": "Sandbox"}, {"title": "\u8336\u53f6\u7684\u4fdd\u5b58\u65b9\u6cd5",
        "url": "http://127.0.0.1:28765/pages/cha-ye-bao-cun", "snippet": "\u8336\u53f6\u6015\u6f6e\u3001\u6015\u5149\u3001\u6015\u5f02\u5473\uff0c\u5e94\u5f53\u5bc6\u5c01\u540e\u653e\u5728\u9634\u51c9\u5904\u3002\u7eff\u8336\u53ef\u4ee5\u51b7\u85cf\uff0c\u53d6\u51fa\u540e\u8981\u7b49\u5b83\u56de\u5230\u5ba4\u6e29\u518d\u5f00\u5c01\uff0c\u4ee5\u514d\u53d7\u6f6e\u3002",
        "date": "2026-06-18", "site": "Sandbox"}]}'
    headers:
      content-length:
      - '867'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:45:25 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5
    method: GET
    uri: http://127.0.0.1:28765/pages/lv-cha
  response:
    body:
      string: "<!doctype html><html lang=zh><title>\u7EFF\u8336\u600E\u4E48\u6CE1</title><nav>Sandbox</nav><main><h1>\u7EFF\u8336\u600E\u4E48\u6CE1</h1><p>\u6CE1\u7EFF\u8336\u7684\u6C34\u6E29\u4EE5\u516B\u5341\u5EA6\u5DE6\u53F3\u4E3A\u5B9C\uFF0C\u51B2\u6CE1\u7EA6\u4E24\u5206\u949F\u3002\u6C34\u6E29\u8FC7\u9AD8\uFF0C\u8336\u6C64\u5BB9\u6613\u53D1\u82E6\uFF0C\u53F6\u8272\u4E5F\u4F1A\u53D8\u9EC4\u3002</p>\n<h2>\u7528\u91CF</h2>\n<p>\u4E24\u767E\u6BEB\u5347\u6C34\u653E\u4E09\u514B\u8336\u53F6\u5373\u53EF\u3002\u9F99\u4E95\u9002\u5408\u7528\u73BB\u7483\u676F\u51B2\u6CE1\uFF0C\u4E0D\u5FC5\u52A0\u76D6\uFF0C\u53EF\u4EE5\u7EED\u6C34\u4E24\u5230\u4E09\u6B21\u3002</p></main><footer>A
        sandbox page.</footer>"
    headers:
      content-length:
      - '414'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:45:25 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5
    method: GET
    uri: http://127.0.0.1:28765/pages/green-tea
  response:
    body:
      string: "<!doctype html><html lang=en><title>How to brew green tea</title><nav>Sandbox</nav><main><h1>How
        to brew green tea</h1><p>Brew green tea with water at about 80 \xB0C for two
        minutes. Boiling water pulls out more catechins,\nand the cup turns bitter.</p>\n<h2>Amounts</h2>\n<table><tr><th>Tea</th><th>Leaf
        per 200 ml</th><th>Water</th></tr>\n<tr><td>Longjing</td><td>3 g</td><td>80
        \xB0C</td></tr><tr><td>Sencha</td><td>4 g</td><td>70 \xB0C</td></tr></table>\n<h2>A
        second infusion</h2>\n<p>Good leaves give two or three cups. Add half a minute
        each time, and pour off all the water in between, so that the\nleaves do not
        stew. See also <a href=\"storing-tea\">how to store tea</a>.</p></main><footer>A
        sandbox page.</footer>"
    headers:
      content-length:
      - '709'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:45:25 GMT
    status:
      code: 200
      message: OK
version: 1
