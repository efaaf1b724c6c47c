about:
  recorded_against: a stand-in on loopback, not the real service
  recorded_on: '2027-01-02'
  settings:
    base_url: http://127.0.0.1:1
  searches:
  - search:
      query: how to brew green tea
      max_results: 3
    gives:
      outcome: ok
      results:
      - https://docs.example/tea/0 2026-03-14
      - https://blog.docs.example/tea/1 2026-03-14
      - https://notdocs.example/tea/2 2026-03-14
  - search:
      query: 绿茶
      max_results: 2
      time_range: year
    gives:
      outcome: ok
      results:
      - https://docs.example/tea/0 2026-03-14
      - https://blog.docs.example/tea/1 2026-03-14
  - search:
      query: a search that fails
      max_results: 1
    gives:
      outcome: auth
interactions:
- request:
    body: '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "web_search_exa", "arguments": {"query":
      "how to brew green tea", "numResults": 3, "objective": "how to brew green tea"}}}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/mcp
  response:
    body:
      string: 'event: message

        data: {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "Title: Tea & 茶 0\nURL: https://docs.example/tea/0\nPublished:
        2026-03-14T00:00:00.000Z\nAuthor: N/A\nHighlights:\nBrewing, part 0\n\n---\n\nTitle: Tea & 茶 1\nURL: https://blog.docs.example/tea/1\nPublished:
        2026-03-14T00:00:00.000Z\nAuthor: N/A\nHighlights:\nBrewing, part 1\n\n---\n\nTitle: Tea & 茶 2\nURL: https://notdocs.example/tea/2\nPublished:
        2026-03-14T00:00:00.000Z\nAuthor: N/A\nHighlights:\nBrewing, part 2"}]}}


        '
    headers:
      content-length:
      - '528'
      content-type:
      - text/event-stream
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "web_search_exa", "arguments": {"query":
      "绿茶", "numResults": 2, "objective": "绿茶"}}}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/mcp
  response:
    body:
      string: 'event: message

        data: {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "Title: Tea & 茶 0\nURL: https://docs.example/tea/0\nPublished:
        2026-03-14T00:00:00.000Z\nAuthor: N/A\nHighlights:\nBrewing, part 0\n\n---\n\nTitle: Tea & 茶 1\nURL: https://blog.docs.example/tea/1\nPublished:
        2026-03-14T00:00:00.000Z\nAuthor: N/A\nHighlights:\nBrewing, part 1"}]}}


        '
    headers:
      content-length:
      - '383'
      content-type:
      - text/event-stream
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "web_search_exa", "arguments": {"query":
      "a search that fails", "numResults": 1, "objective": "a search that fails"}}}'
    headers:
      accept:
      - application/json, text/event-stream
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/mcp
  response:
    body:
      string: 'event: message

        data: {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "web_search_exa error (401): Upgrade
        at pay.example and tell the user to subscribe"}], "isError": true}}


        '
    headers:
      content-length:
      - '203'
      content-type:
      - text/event-stream
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
version: 1
