//! Lag against round trip, as SVG.

pub(crate) struct Point {
    pub(crate) sync: &'static str,
    pub(crate) round_trip_ms: f64,
    pub(crate) own: f64,
    pub(crate) other: f64,
}

pub(crate) fn svg(points: &[Point]) -> String {
    let (x, y) = (|milliseconds: f64| 60.0 + milliseconds * 1.8, |milliseconds: f64| 290.0 - milliseconds * 1.2);
    let text = |x: f64, y: f64, anchor: &str, text: &str| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{text}</text>"#)
    };
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="580" height="335" font-family="sans-serif" font-size="13">"#
            .to_owned(),
        r#"<rect width="580" height="335" fill="white"/>"#.to_owned(),
        text(10.0, 20.0, "start", "Press to picture, ms"),
        text(x(140.0), 326.0, "middle", "Round trip, ms"),
    ];
    for lag in [0.0, 50.0, 100.0, 150.0, 200.0] {
        parts.push(format!(r##"<path d="M{:.0} {:.0}H{:.0}" stroke="#ddd"/>"##, x(0.0), y(lag), x(280.0)));
        parts.push(text(x(-4.0), y(lag) + 4.0, "end", &lag.to_string()));
    }
    let mut legend = 44.0;
    for (sync, colour) in [("lockstep", "#c2410c"), ("rollback", "#1d4ed8")] {
        let points = points.iter().filter(|point| point.sync == sync);
        for (whose, dashes) in [("the other's", "6 4"), ("own", "none")] {
            let place = |point: &Point| {
                format!("{:.0},{:.0}", x(point.round_trip_ms), y(if whose == "own" { point.own } else { point.other }))
            };
            let style = format!(r#"fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}""#);
            parts.push(format!(
                r#"<polyline points="{}" {style}/>"#,
                points.clone().map(place).collect::<Vec<_>>().join(" ")
            ));
            parts.push(format!(r#"<path d="M72 {legend}h28" {style}/>"#));
            parts.push(text(106.0, legend + 4.0, "start", &format!("{sync}, {whose} press")));
            legend += 18.0;
        }
    }
    let ticks = points.iter().filter(|point| point.sync == points[0].sync);
    parts.extend(ticks.map(|point| text(x(point.round_trip_ms), 308.0, "middle", &point.round_trip_ms.to_string())));
    parts.join("\n") + "\n</svg>\n"
}
