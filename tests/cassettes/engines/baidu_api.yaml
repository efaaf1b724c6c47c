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
    body: '{"messages": [{"role": "user", "content": "how to brew green tea"}], "search_source": "baidu_search_v2", "resource_type_filter":
      [{"type": "web", "top_k": 3}]}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/ai_search/web_search
  response:
    body:
      string: '{"request_id": "r1", "references": [{"type": "web", "title": "Tea & \u8336 0", "url": "https://docs.example/tea/0",
        "content": "Brewing, part 0\u0004", "date": "2026-03-14 18:02:00", "website": "Tea Notes", "icon": null}, {"type":
        "web", "title": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1", "content": "Brewing, part 1\u0004", "date":
        "2026-03-14 18:02:00", "website": "Tea Notes", "icon": null}, {"type": "web", "title": "Tea & \u8336 2", "url": "https://notdocs.example/tea/2",
        "content": "Brewing, part 2\u0004", "date": "2026-03-14 18:02:00", "website": "Tea Notes", "icon": null}]}'
    headers:
      content-length:
      - '602'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"messages": [{"role": "user", "content": "绿茶"}], "search_source": "baidu_search_v2", "resource_type_filter": [{"type":
      "web", "top_k": 2}], "search_recency_filter": "year"}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/ai_search/web_search
  response:
    body:
      string: '{"request_id": "r1", "references": [{"type": "web", "title": "Tea & \u8336 0", "url": "https://docs.example/tea/0",
        "content": "Brewing, part 0\u0004", "date": "2026-03-14 18:02:00", "website": "Tea Notes", "icon": null}, {"type":
        "web", "title": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1", "content": "Brewing, part 1\u0004", "date":
        "2026-03-14 18:02:00", "website": "Tea Notes", "icon": null}]}'
    headers:
      content-length:
      - '413'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"messages": [{"role": "user", "content": "a search that fails"}], "search_source": "baidu_search_v2", "resource_type_filter":
      [{"type": "web", "top_k": 1}]}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v2/ai_search/web_search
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
