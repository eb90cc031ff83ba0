-- The steps that limit how high -j can go.
SELECT coalesce(source, output) AS step, max_rss_kb / 1024 AS mb, round(wall_us / 1e6, 2) AS wall_s
FROM invocations WHERE build_id = :build AND max_rss_kb IS NOT NULL
ORDER BY max_rss_kb DESC LIMIT 20
