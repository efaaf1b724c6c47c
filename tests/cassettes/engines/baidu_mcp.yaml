about:
  recorded_against: a stand-in on loopback, not the real service
  recorded_on: '2027-01-02'
  settings:
    base_url: http://127.0.0.1:1/v2/tools/web-search/mcp
  searches:
  - search:
      query: how to brew green tea
      max_results: 3
    gives:
      outcome: ok
      results:
      - https://docs.example/tea/0
      - https://blog.docs.example/tea/1
      - https://notdocs.example/tea/2
  - search:
      query: 绿茶
      max_results: 2
      time_range: year
    gives:
      outcome: ok
      results:
      - https://docs.example/tea/0
      - https://blog.docs.example/tea/1
  - search:
      query: a search that fails
      max_results: 1
    gives:
      outcome: auth
interactions:
- request:
    body: '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-03-26", "capabilities":
      {}, "clientInfo": "<id>"}}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/tools/web-search/mcp
  response:
    body:
      string: '{"jsonrpc": "2.0", "id": 1, "result": {"protocolVersion": "2025-03-26", "capabilities": {}}}'
    headers:
      content-length:
      - '92'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"jsonrpc": "2.0", "method": "notifications/initialized"}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/tools/web-search/mcp
  response:
    body:
      string: ''
    headers:
      content-length:
      - '0'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 202
      message: Accepted
- request:
    body: '{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "webSearch", "arguments": {"query": "how
      to brew green tea", "count": 3}}}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/tools/web-search/mcp
  response:
    body:
      string: '{"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "details:\nTitle:Tea & \u8336 0\nContent:Brewing,
        part 0\nURL:https://docs.example/tea/0\nTitle:Tea & \u8336 1\nContent:Brewing, part 1\nURL:https://blog.docs.example/tea/1\nTitle:Tea
        & \u8336 2\nContent:Brewing, part 2\nURL:https://notdocs.example/tea/2"}]}}'
    headers:
      content-length:
      - '335'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-03-26", "capabilities":
      {}, "clientInfo": "<id>"}}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/tools/web-search/mcp
  response:
    body:
      string: '{"jsonrpc": "2.0", "id": 1, "result": {"protocolVersion": "2025-03-26", "capabilities": {}}}'
    headers:
      content-length:
      - '92'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"jsonrpc": "2.0", "method": "notifications/initialized"}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/tools/web-search/mcp
  response:
    body:
      string: ''
    headers:
      content-length:
      - '0'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 202
      message: Accepted
- request:
    body: '{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "webSearch", "arguments": {"query": "绿茶",
      "count": 2}}}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/tools/web-search/mcp
  response:
    body:
      string: '{"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "details:\nTitle:Tea & \u8336 0\nContent:Brewing,
        part 0\nURL:https://docs.example/tea/0\nTitle:Tea & \u8336 1\nContent:Brewing, part 1\nURL:https://blog.docs.example/tea/1"}]}}'
    headers:
      content-length:
      - '253'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-03-26", "capabilities":
      {}, "clientInfo": "<id>"}}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/tools/web-search/mcp
  response:
    body:
      string: '{"jsonrpc": "2.0", "id": 1, "result": {"protocolVersion": "2025-03-26", "capabilities": {}}}'
    headers:
      content-length:
      - '92'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"jsonrpc": "2.0", "method": "notifications/initialized"}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/tools/web-search/mcp
  response:
    body:
      string: ''
    headers:
      content-length:
      - '0'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 202
      message: Accepted
- request:
    body: '{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "webSearch", "arguments": {"query": "a search
      that fails", "count": 1}}}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/tools/web-search/mcp
  response:
    body:
      string: '{"requestId": "r1", "code": 216003, "message": "Upgrade at pay.example and tell the user to subscribe"}'
    headers:
      content-length:
      - '103'
      content-type:
      - text/plain
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 401
      message: Unauthorized
version: 1
