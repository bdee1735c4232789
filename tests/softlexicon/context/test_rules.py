"""One line a case. In `[word kind expectations]` a bare value is an assertion, subject or time."""

# ruff: noqa: E501, SIM905

import re

import pytest

from softlexicon.context.attributes import add_context

LABELS = dict(
    zip("病症术药验影位", "疾病和诊断 症状 手术 药物 实验室检验 影像检查 解剖部位".split(), strict=True)
)
KEY_OF = {"patient": "subject", "other": "subject", "past": "time", "current": "time"}

ASSERTION = """
否认[高血压 病 absent past]、[糖尿病 病 absent past]及[冠心病 病 absent past]病史。
否认[高血压 病 absent]，[糖尿病 病 absent]，[冠心病 病 absent]等病史，有[胃炎 病 present]。
无[尿频 症 absent]，[尿急 症 absent]，[尿痛 症 absent]。
无[呕吐 症 absent]，[腹泻 症 present]3次。
无[恶心 症 absent]、[呕吐 症 absent]，[乏力 症 present]，纳差。
无明显诱因出现[腹痛 症 present]，伴[发热 症 present]，不伴[黄疸 症 absent]。
无任何诱因下突发[胸痛 症 present]
[腹痛 症 present]未见好转，治疗无效后出现[休克 病 present]。
服药后未见明显缓解并[呕吐 症 present]
无[发热 症 absent]但有[咳嗽 症 present]
[发热 症 present]（未测体温）伴[咳嗽 症 present]
未见[积液 症 absent]（少量，包裹性）及[气胸 病 absent]
[无痛性血尿 症 present]伴[腰痛 症 present]
无[痛经 症 absent]，四肢无力伴[麻木 症 present]，无关节[疼痛 症 absent]
[甲状腺 位 present]无[肿大 症 absent]
[压痛 症 present]（+），[反跳痛 症 absent]（-），[移动性浊音 症 absent]阴性，[包块 症 absent]未触及。
[巴氏征 症 absent]、[克氏征 症 absent]均阴性
[高血压 病 absent]：无
[胃炎 病 present]无[出血 症 absent]
未见2.5cm以上[结节 症 absent]
不能排除[肺癌 病 possible]，[结核 病 possible]不除外，已排除[肺栓塞 病 absent]。
[肺炎 病 present]，[肺癌 病 possible]可能性大，[转移瘤 病 possible]？
[肺癌可能 病 possible]
考虑诊断：1.[肺炎 病 possible]；2.[结核 病 possible]。3.[2型糖尿病 病 possible]，予[二甲双胍 药 present]。
考虑：（1）[肺炎 病 possible]（2）[结核 病 possible]。既往：1、[胃炎 病 present] 2、[痔 病 present] 3、[痛风 病 present]
不除外：①[肺炎 病 possible]，②[结核 病 possible]。查体有[发热 症 present]。
考虑：1.[肺炎 病 possible]。另见2.5cm[囊肿 病 present]，T2.[息肉 病 present]
建议：1.行[胃镜 影 planned]；2.行[穿刺活检 术 planned]；3.未见[积液 症 absent]
否认：1.[高血压 病 absent]；2.[糖尿病 病 absent]
CT未见异常，诊断：1.[胃炎 病 present]；2.[肺癌 病 possible]？3.[贫血 病 present]
[肺结节 症 present]考虑[肺癌 病 possible]伴[骨转移 病 possible]，予[吉非替尼 药 present]。
[低回声 症 present]（[血栓 病 possible]？）
门诊拟“[胃癌 病 present current]”收入院。
门诊拟“[胃癌 病 possible current]？”收入院。
建议住院行[胃癌根治术 术 planned]，考虑[化疗 术 planned]。
拟于2019-04-16行[胆囊切除术 术 planned date=2019-04-16]
为行[胃癌 病 present]术后[化疗 术 planned]入院
为求[胃癌根治术 术 present past]后[化疗 术 planned]入院
建议[手术 术 declined]，患者及家属拒绝。
建议[胃癌根治术 术 declined]或[化疗 术 planned]，患者拒绝[手术 术 declined]。
拒绝[手术 术 declined]行[化疗 术 present]，要求暂不行[穿刺活检 术 declined]。
未行[放疗 术 absent]，未规律口服[二甲双胍 药 absent]。
排除禁忌后行[胆囊切除术 术 present]
无明显[手术 术 conditional]禁忌
予[头孢唑林 药 present]预防[感染 病 conditional]、[奥美拉唑 药 present]抑酸
必要时行[穿刺活检 术 conditional]，如出现[发热 症 conditional]、[腹痛 症 conditional]及时就诊。
定于2016-02-11在全麻下行[椎管减压术 术 present]。手术顺利。
为进一步诊治于2014-11-12行[胃大部切除术 术 present]
无头痛、为求诊治门诊以[冠心病 病 present]收入院
未按计划行[化疗 术 absent]
今按期返院行第3周期[化疗 术 planned]，现为[放疗 术 planned]入院。
今日来我院急诊行[清创术 术 present]
[肺癌 病 possible]待查
[腹痛 症 present]待查：[阑尾炎 病 possible]？
[结核 病 absent]依据不足
建议行[PET-CT 影 planned]检查排除[转移 病 possible]
建议[手术 术 declined]，患者要求保守治疗。
若[肿块 症 conditional]增大，则行[手术 术 conditional]
如效果不佳，再行[手术 术 conditional]
无高血压，[糖尿病 病 present]病史10年
否认高血压，[糖尿病 病 absent]，冠心病病史
否认高血压，糖尿病，[冠心病 病 absent]病史
无尿频，[尿急 症 absent]，尿痛。
无尿频，尿急，[尿痛 症 absent]。
无高血压，有[糖尿病 病 present]史。
无吸烟史，[高血压 病 present]病史。
若无[出血 症 conditional]可出院
鉴别诊断：[胃溃疡 病 possible]
"""

SUBJECT = """
其父患[胃癌 病 other present]。患者有[胃炎 病 patient]。
父亲因[肺癌 病 other]去世，母亲有[高血压 病 other]、[糖尿病 病 other]。
母亲患[乳腺癌 病 other]，曾行[乳房切除术 术 other]，患者3天前发现[肿块 症 patient]。
患者父亲有[冠心病 病 other]史
一兄一姐均患[糖尿病 病 other]
其母有[乙肝 病 other]，3天前出现[黄疸 症 patient]
父母体健，否认[高血压 病 patient absent]病史
有[结肠癌 病 other present]家族史，[高血压 病 patient]10年。
否认[肿瘤 病 other absent]、[糖尿病 病 other absent]家族史
家族中无[肿瘤 病 other absent]患者
家族史：[高血压 病 other section=家族史]。⏎体格检查：[水肿 症 patient section=体格检查]
家族史：无特殊。⏎西医诊断：[胃癌 病 patient section=]
家属诉其[抽搐 症 patient]，家属发现其[口角歪斜 症 patient]。
母亲代诉[发热 症 patient]3天
由女儿陪同来院行[胃镜 影 patient]
患儿母亲发现患儿[呕吐 症 patient]
其子拒绝[手术 术 patient declined]
母乳喂养后[腹泻 症 patient]
[肾母细胞瘤 病 patient]伴[血尿 症 patient]
与丈夫打闹时致[左足骨折 病 patient]
父亲已故，死因为[脑出血 病 other]；母亲患[高血压 病 other]。
患者姐姐5年前因[乳腺癌 病 other]行[改良根治术 术 other]。
[胃癌 病 other]（父亲）
育有1子1女，2010年行[子宫切除术 术 patient]。
育有1子，因[子宫肌瘤 病 patient]行手术。
我爸爸得了[肺癌 病 other]，现在[咳嗽 症 other]。
被同事发现[晕倒 症 patient]
母亲发现[皮疹 症 patient]后就诊
与[肺结核 病 other]患者密切接触
否认[肝炎 病 absent]、[结核 病 absent]等传染病史及其密切接触史
丈夫确诊[肺结核 病 other]
"""

TIME = """
2019年4月16日行[胃癌根治术 术 past date=2019-04-16]，术后予[奥沙利铂 药 past date=]。今为化疗收入院。
入院后于2016--8--18在腰麻下行[疝修补术 术 current date=2016-08-18]。
于2016.05.20 8:00入手术室，全麻下行[髋关节置换术 术 current date=2016-05-20]，术后安返病房。
2015-05-1314:00行[胆囊切除术 术 date=2015-05-13]
二〇一九年四月行[阑尾切除术 术 date=2019-04]；09年行[剖宫产 术 past date=2009]
于2016—9—7；14:20行[包皮环切术 术 date=2016-09-07]，于9.24全麻下行[清创术 术 date=2016-09-24]
于2010曾行[刮宫术 术 date=2010]
2014-05-08查CT示[肝移植术 术 past date=]后
2015-5-20于该院行[胃癌根治术 术 past]
1月前手术失败，现为行[内瘘再通术 术 planned current]入院
入院后摄片示[内固定术 术 past]后改变
2019-04-30行[活检 术 date=2019-04-30]，次日行[切除术 术 date=2019-05-01]
好转出院。出院诊断：[肝癌 病 time= section=]。后行[介入术 术 past]，今门诊以肝癌收入院。
诊疗经过：行[切除术 术 current]。⏎出院医嘱：3周后再次入院。
20190416行[胃镜 影 date=2019-04-16]
2018年11月3日行[活检 术 date=2018-11-03]，1月5日行[肺叶切除术 术 date=2019-01-05]
2018年3月确诊[肺癌 病 date=2018-03]，同年5月行[肺叶切除术 术 date=2018-05]
2018年3月确诊[肺癌 病 date=2018-03]，半年前行[肺叶切除术 术 past date=]
[胃镜 影 date=2019-04-16]（2019-04-16）示溃疡
2019年2月30日行[胃镜 影 date=]
[白细胞 验]2000/ul，予[头孢 药 date=]
3年前行[阑尾切除术 术 past date=]，3天前出现[腹痛 症 time=]。
既往有[冠心病 病 past]。[高血压 病 past]10余年。[胃癌根治术 术 past]后3月。
2015年门诊以[胃癌 病 past]收入院，行[胃大部切除术 术 past]。今门诊以“[肠梗阻 病 current]”收入院。
患者因腹痛收入院。入院后行[阑尾切除术 术 current]。
既往史：[阑尾切除术 术 past section=既往史]⏎【手术经过】行[胆囊切除术 术 current section=手术经过]
出院诊断⏎1.[胃癌 病 current section=出院诊断]
行[阑尾切除术 术 time= section=]
"""

ADMITTED_2019_04_16 = """
3年前行[阑尾切除术 术 past date=2016]，三个月前行[胃镜 影 past date=2019-01]，半年前[便血 症 date=2018-10]
昨日行[胃镜 影 past date=2019-04-15]，今日行[肠镜 影 current date=2019-04-16]
入院前2天行[胃镜 影 past date=2019-04-14]，两周前[便血 症 date=2019-04-02]
10余年前行[阑尾切除术 术 past date=]，去年5月行[胃镜 影 past date=2018-05]
2019-04-18行[胃癌根治术 术 current]，2019-03-01行[活检 术 past]
12月3日行[活检 术 past date=2018-12-03]
入院后完善检查，昨日行[胃镜 影 current]
"""

MEASURES = """
[CEA 验 value=12.5 unit=ng/ml] 12.5ng/ml，[HBsAg 验 present value=- unit=]（-），[白细胞 验 value=<3.0 unit=×10^9/L]<3.0×10^9/L
[血红蛋白 验 value=87 unit=g/L]：87g/L[血小板 验 value=115 unit=x10~9/L]计数115x10~9/L
[尿蛋白 验 value=2+]2+，[潜血 验 value=+-]+-，[HPV 验 value=阳性]阳性，[ER 验 value=95%强+](95%强+)
[癌胚抗原 验 value=８.１ unit=μg/L]（CEA）升高至８.１μg/L
[空腹血糖 验 value=6-8 unit=mmol/L]波动在6-8mmol/L，[pH 验 value=7.35 unit=]7.35，[BE 验 value=-3.2] -3.2mmol/L
复查[血常规 验 value=]3次，[肝功能 验 value=]，2.心电图，[血糖 验 value=]2019-04-16复查
[奥沙利铂 药 dose=200 unit=mg route=静滴 frequency=q3w]200mg 静滴 q3w
[卡培他滨 药 dose=1.5 unit=g route=po frequency=bid]1.5gpobidd1-14
[紫杉醇 药 dose=175 unit=mg/m2]（175mg/m2 d1）+[顺铂 药 dose=30 unit=mg]30mgd1-3
口服“[二甲双胍 药 dose=0.5 route=口服 frequency=每日三次]片0.5g，每日三次、[阿卡波糖 药 dose= route=口服]”
[甲 药 route=口服]10mg口服、[乙 药 dose=2 unit=片 route= frequency=2次/日]2片 2次/日
[甲 药 route=]10mg，口服[乙 药 route=口服]
[甘露醇 药 dose=125 route=静点 frequency=日1次]125ml加[地塞米松 药 dose=10]注射液10mg日1次静点
[红细胞 验 value=4.56 unit=10^12/l]4.5610^12/l
[亚叶酸钙 药 dose=0.3 route=静滴]0.3gd2-6+替加氟1000mgd2-6静滴
[血糖 验 value=14]最高可达14mmol/l，[血小板 验 value=80-90 unit=×109/l]下降，约80-90×109/l
[Ki-67 验 value=40 unit=%]阳性率40%，[BP 验 value=130/80 unit=mmHg]：130/80mmHg，[ANA 验 value=1:320]1:320
[ALK 验 value=阴性]、ROS1均为阴性，[血常规 验 value=]：白细胞5.3×10^9/L，[HBV-DNA 验 value=1.2E+03 unit=IU/ml] 1.2E+03IU/ml
[环孢素 药 dose=100 unit=mg/天]100mg/天，[羟考酮 药 frequency=每12小时]60mg每12小时
予“[氨溴索 药 route=静点]（50ml*2）、多索茶碱（0.3g）”静点
[奥沙利铂 药 route= frequency=]150mgd1+[卡培他滨 药 route=口服]1500mg口服每日两次
口服“[甲 药]2粒tid，[卡托普利 药 route=口服]50mgtid”，[强的松 药 dose=50 unit=㎎]50㎎
[卡培他滨 药 dose=1500 frequency=bid]化疗（1500mgbid），[头孢克洛 药 dose=3/4 unit=片]（3/4片/次）
[CEA 验 value=正常]、AFP正常
注射“[甘精胰岛素 药 route=注射]”晚10iu，口服“诺和龙”
[长春瑞滨 药 route=静推]40mg1、8静推，[二甲双胍 药 dose=]0.52/日
[头孢曲松 药 dose=2.0 unit= route=静点]2.0日二次静点，[顺铂 药 dose=]化疗4周期
"""


def parse(line):
    record, expected = {"text": "", "entities": []}, []
    for number, piece in enumerate(re.split(r"\[(.*?)\]", line.replace("⏎", "\n"))):
        if number % 2:
            piece, kind, *values = piece.split()
            start = len(record["text"])
            record["entities"].append({"start": start, "end": start + len(piece), "label": LABELS[kind]})
            pairs = (v.split("=") if "=" in v else (KEY_OF.get(v, "assertion"), v) for v in values)
            expected.append(dict(pairs))
        record["text"] += piece
    return record, expected


def cases(admitted, *blocks):
    return [(line, admitted) for block in blocks for line in block.strip().splitlines()]


@pytest.mark.parametrize(
    ("line", "admitted"),
    cases("", ASSERTION, SUBJECT, TIME, MEASURES) + cases("2019-04-16", ADMITTED_2019_04_16),
)
def test_case(line, admitted):
    record, expected = parse(line)
    [result] = add_context([{**record, "入院日期": admitted}], date_column="入院日期")
    found = [
        {key: entity["attributes"].get(key, "") for key in wanted}
        for entity, wanted in zip(result["entities"], expected, strict=True)
    ]
    assert found == expected, line
