WITH $records,
votes AS (
    SELECT domain, knowledge, paper_id, count(*) AS n, 1 / count(*) OVER (PARTITION BY domain, paper_id) AS vote
    FROM records
    GROUP BY domain, knowledge, paper_id
)
SELECT
    domain, knowledge,
    count(*) AS n_papers,
    sum(n) AS n_records,
    (SELECT count(DISTINCT paper_id) FROM votes WHERE domain = v.domain) AS n_total,
    round(sum(vote) / sum(sum(vote)) OVER (PARTITION BY domain), 6) AS share,
    round(sum(n) / sum(sum(n)) OVER (PARTITION BY domain), 6) AS record_share
FROM votes AS v
GROUP BY domain, knowledge
ORDER BY domain, knowledge
