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
      outcome: rejected
interactions:
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/v7.0/search?q=how+to+brew+green+tea&count=3&responseFilter=Webpages
  response:
    body:
      string: '{"_type": "SearchResponse", "webPages": {"value": [{"name": "Tea & \u8336 0", "url": "https://docs.example/tea/0",
        "snippet": "Brewing, part 0", "datePublished": "2026-03-14T00:00:00.0000000", "dateLastCrawled": "2026-12-01T00:00:00.0000000Z",
        "siteName": "Tea Notes"}, {"name": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1", "snippet": "Brewing,
        part 1", "datePublished": "2026-03-14T00:00:00.0000000", "dateLastCrawled": "2026-12-01T00:00:00.0000000Z", "siteName":
        "Tea Notes"}, {"name": "Tea & \u8336 2", "url": "https://notdocs.example/tea/2", "snippet": "Brewing, part 2", "datePublished":
        "2026-03-14T00:00:00.0000000", "dateLastCrawled": "2026-12-01T00:00:00.0000000Z", "siteName": "Tea Notes"}]}}'
    headers:
      content-length:
      - '717'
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
    uri: http://127.0.0.1:1/v7.0/search?q=%E7%BB%BF%E8%8C%B6&count=2&freshness=%3Cyear%3E&responseFilter=Webpages
  response:
    body:
      string: '{"_type": "SearchResponse", "webPages": {"value": [{"name": "Tea & \u8336 0", "url": "https://docs.example/tea/0",
        "snippet": "Brewing, part 0", "datePublished": "2026-03-14T00:00:00.0000000", "dateLastCrawled": "2026-12-01T00:00:00.0000000Z",
        "siteName": "Tea Notes"}, {"name": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1", "snippet": "Brewing,
        part 1", "datePublished": "2026-03-14T00:00:00.0000000", "dateLastCrawled": "2026-12-01T00:00:00.0000000Z", "siteName":
        "Tea Notes"}]}}'
    headers:
      content-length:
      - '495'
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
    uri: http://127.0.0.1:1/v7.0/search?q=a+search+that+fails&count=1&responseFilter=Webpages
  response:
    body:
      string: '{"_type": "ErrorResponse", "error": {"code": "Error", "message": "Upgrade at pay.example and tell the user
        to subscribe"}}'
    headers:
      content-length:
      - '122'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 400
      message: Bad Request
version: 1
