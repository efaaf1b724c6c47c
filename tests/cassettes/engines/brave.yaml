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
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/res/v1/web/search?q=how+to+brew+green+tea&count=3&result_filter=web
  response:
    body:
      string: '{"query": {"original": "how to brew green tea", "more_results_available": true}, "web": {"results": [{"title":
        "Tea &amp; \u8336 0", "url": "https://docs.example/tea/0", "description": "<strong>Brewing, part 0</strong>", "page_age":
        "2026-03-14T00:00:00", "page_fetched": "2026-12-01T00:00:00Z", "profile": {"name": "Tea Notes"}}, {"title": "Tea &amp;
        \u8336 1", "url": "https://blog.docs.example/tea/1", "description": "<strong>Brewing, part 1</strong>", "page_age":
        "2026-03-14T00:00:00", "page_fetched": "2026-12-01T00:00:00Z", "profile": {"name": "Tea Notes"}}, {"title": "Tea &amp;
        \u8336 2", "url": "https://notdocs.example/tea/2", "description": "<strong>Brewing, part 2</strong>", "page_age":
        "2026-03-14T00:00:00", "page_fetched": "2026-12-01T00:00:00Z", "profile": {"name": "Tea Notes"}}]}}'
    headers:
      content-length:
      - '800'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/res/v1/web/search?q=%E7%BB%BF%E8%8C%B6&count=2&freshness=py&result_filter=web
  response:
    body:
      string: '{"query": {"original": "\u7eff\u8336", "more_results_available": true}, "web": {"results": [{"title": "Tea
        &amp; \u8336 0", "url": "https://docs.example/tea/0", "description": "<strong>Brewing, part 0</strong>", "page_age":
        "2026-03-14T00:00:00", "page_fetched": "2026-12-01T00:00:00Z", "profile": {"name": "Tea Notes"}}, {"title": "Tea &amp;
        \u8336 1", "url": "https://blog.docs.example/tea/1", "description": "<strong>Brewing, part 1</strong>", "page_age":
        "2026-03-14T00:00:00", "page_fetched": "2026-12-01T00:00:00Z", "profile": {"name": "Tea Notes"}}]}}'
    headers:
      content-length:
      - '558'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/res/v1/web/search?q=a+search+that+fails&count=1&result_filter=web
  response:
    body:
      string: '{"type": "ErrorResponse", "error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": "Upgrade at pay.example
        and tell the user to subscribe"}}'
    headers:
      content-length:
      - '141'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 422
      message: Unprocessable Entity
version: 1
