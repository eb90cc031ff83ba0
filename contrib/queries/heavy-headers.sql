-- Headers by what one inclusion costs.
SELECT name, count(*) AS tus, round(avg(total_us) / 1e3, 1) AS average_ms
FROM costs WHERE build_id = :build AND kind = 'header'
GROUP BY name ORDER BY avg(total_us) DESC LIMIT 20
