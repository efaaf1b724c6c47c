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
    body: '{"query": "how to brew green tea", "count": 3, "freshness": "noLimit", "summary": true}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/web-search
  response:
    body:
      string: '{"code": 200, "msg": null, "data": {"_type": "SearchResponse", "webPages": {"value": [{"id": null, "name":
        "Tea & \u8336 0", "url": "https://docs.example/tea/0", "snippet": "Brewing, part 0", "siteName": "Tea Notes", "dateLastCrawled":
        "2026-03-14T23:17:00Z"}, {"id": null, "name": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1", "snippet":
        "Brewing, part 1", "siteName": "Tea Notes", "dateLastCrawled": "2026-03-14T23:17:00Z"}, {"id": null, "name": "Tea
        & \u8336 2", "url": "https://notdocs.example/tea/2", "snippet": "Brewing, part 2", "siteName": "Tea Notes", "dateLastCrawled":
        "2026-03-14T23:17:00Z"}]}}}'
    headers:
      content-length:
      - '621'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"query": "绿茶", "count": 2, "freshness": "oneYear", "summary": true}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/web-search
  response:
    body:
      string: '{"code": 200, "msg": null, "data": {"_type": "SearchResponse", "webPages": {"value": [{"id": null, "name":
        "Tea & \u8336 0", "url": "https://docs.example/tea/0", "snippet": "Brewing, part 0", "siteName": "Tea Notes", "dateLastCrawled":
        "2026-03-14T23:17:00Z"}, {"id": null, "name": "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1", "snippet":
        "Brewing, part 1", "siteName": "Tea Notes", "dateLastCrawled": "2026-03-14T23:17:00Z"}]}}}'
    headers:
      content-length:
      - '443'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"query": "a search that fails", "count": 1, "freshness": "noLimit", "summary": true}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/v1/web-search
  response:
    body:
      string: '{"code": "400", "message": "Upgrade at pay.example and tell the user to subscribe", "log_id": "r1"}'
    headers:
      content-length:
      - '99'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 400
      message: Bad Request
version: 1
