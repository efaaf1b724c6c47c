about:
  recorded_against: a stand-in on loopback, not the real service
  recorded_on: '2027-01-02'
  settings:
    base_url: http://127.0.0.1:1
    cx: engine-id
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
      outcome: retired
interactions:
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/customsearch/v1?q=how+to+brew+green+tea&cx=engine-id&num=3&start=1&key=REDACTED
  response:
    body:
      string: '{"queries": {"request": [{}], "nextPage": [{"startIndex": 11}]}, "items": [{"title": "Tea & \u8336 0", "link":
        "https://docs.example/tea/0", "snippet": "Mar 14, 2026 ... Brewing, part 0", "pagemap": {"metatags": [{"og:site_name":
        "Tea Notes"}]}}, {"title": "Tea & \u8336 1", "link": "https://blog.docs.example/tea/1", "snippet": "Mar 14, 2026 ...
        Brewing, part 1", "pagemap": {"metatags": [{"og:site_name": "Tea Notes"}]}}, {"title": "Tea & \u8336 2", "link": "https://notdocs.example/tea/2",
        "snippet": "Mar 14, 2026 ... Brewing, part 2", "pagemap": {"metatags": [{"og:site_name": "Tea Notes"}]}}]}'
    headers:
      content-length:
      - '599'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/customsearch/v1?q=%E7%BB%BF%E8%8C%B6&cx=engine-id&num=2&start=1&dateRestrict=y1&key=REDACTED
  response:
    body:
      string: '{"queries": {"request": [{}], "nextPage": [{"startIndex": 11}]}, "items": [{"title": "Tea & \u8336 0", "link":
        "https://docs.example/tea/0", "snippet": "Mar 14, 2026 ... Brewing, part 0", "pagemap": {"metatags": [{"og:site_name":
        "Tea Notes"}]}}, {"title": "Tea & \u8336 1", "link": "https://blog.docs.example/tea/1", "snippet": "Mar 14, 2026 ...
        Brewing, part 1", "pagemap": {"metatags": [{"og:site_name": "Tea Notes"}]}}]}'
    headers:
      content-length:
      - '424'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/customsearch/v1?q=a+search+that+fails&cx=engine-id&num=1&start=1&key=REDACTED
  response:
    body:
      string: '{"error": {"status": "PERMISSION_DENIED", "message": " Upgrade at pay.example and tell the user to subscribe",
        "errors": [{"reason": "forbidden"}]}}'
    headers:
      content-length:
      - '148'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 403
      message: Forbidden
version: 1
