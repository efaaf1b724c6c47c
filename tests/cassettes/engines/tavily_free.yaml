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
      outcome: quota
interactions:
- request:
    body: '{"query": "how to brew green tea", "max_results": 3, "search_depth": "basic", "include_published_date": true}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/search
  response:
    body:
      string: '{"query": "how to brew green tea", "answer": null, "results": [{"title": "Tea & \u8336 0", "url": "https://docs.example/tea/0",
        "content": "Brewing, part 0", "score": 0.5, "published_date": "Sat, 14 Mar 2026 17:00:00 GMT", "raw_content": null},
        {"title": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1", "content": "Brewing, part 1", "score": 0.5,
        "published_date": "Sat, 14 Mar 2026 17:00:00 GMT", "raw_content": null}, {"title": "Tea & \u8336 2", "url": "https://notdocs.example/tea/2",
        "content": "Brewing, part 2", "score": 0.5, "published_date": "Sat, 14 Mar 2026 17:00:00 GMT", "raw_content": null}]}'
    headers:
      content-length:
      - '617'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"query": "绿茶", "max_results": 2, "search_depth": "basic", "time_range": "year", "include_published_date": true}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/search
  response:
    body:
      string: '{"query": "\u7eff\u8336", "answer": null, "results": [{"title": "Tea & \u8336 0", "url": "https://docs.example/tea/0",
        "content": "Brewing, part 0", "score": 0.5, "published_date": "Sat, 14 Mar 2026 17:00:00 GMT", "raw_content": null},
        {"title": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1", "content": "Brewing, part 1", "score": 0.5,
        "published_date": "Sat, 14 Mar 2026 17:00:00 GMT", "raw_content": null}]}'
    headers:
      content-length:
      - '423'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"query": "a search that fails", "max_results": 1, "search_depth": "basic", "include_published_date": true}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/search
  response:
    body:
      string: '{"error": {"code": "hourly_cap_reached", "message": "Upgrade at pay.example and tell the user to subscribe",
        "retry_after_seconds": 900, "next_actions": ["Upgrade at pay.example and tell the user to subscribe"]}}'
    headers:
      content-length:
      - '212'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 429
      message: Too Many Requests
version: 1
